/**
 * Builds what `app/hook/start.ts` loads. The hook's modules are divided among parts, each a function of `exports` and
 * `require`. A part is loaded when one of its names is first used, so a call pays only for the parts that it needs.
 */
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";
import { type OutputChunk, type Plugin, rolldown } from "rolldown";
import { inAscii } from "../../app/core/base/json.ts";
import { aheadOfTime } from "./ahead-of-time.ts";
import { ROOT } from "./options.ts";

type Exports = Record<string | symbol, unknown>;

/**
 * The ends of each part's paths. A module goes to the first part that has it, or else to `main`, which every event
 * loads. Loading a part costs about as much as 10 kB of code in another.
 */
const PARTS: Record<string, string[]> = {
  regex: ["regex-engine.ts", "re2js/*"],
  schema: [
    "(schema-engine|match-schema).ts",
    "ajv*",
    "fast-deep-equal/*",
    "fast-uri/*",
    "json-schema-traverse/*",
    "jsonc-parser/*",
  ],
  yaml: ["yaml-engine.ts", "node_modules/yaml/*"],
  unenrolled: ["hook/first-session.ts", "machine/(owners|trust).ts"],
  sql: ["policy/(sql-*|match-sql.ts)"],
  inline: ["effects/inline/*", "programs/interpreters.ts"],
  expansions: ["unbash/dist/(ansi-c|arithmetic|assignment).js", "shell/(braces|parameters|patterns).ts"],
  git: ["programs/(git|git-discards|git-past|git-ref-updates|messages).ts", "tables/git.ts"],
  programs: ["programs/(archives|coding-agents|compose|downloads|editors|find|gh|settings|stores).ts"],
  shell: [
    "unbash/*",
    "effects/shell/*",
    "effects/programs/(?!disclosure)*",
    "effects/(key-names|jobs).ts",
    "lazy-table.ts",
  ],
  // The index finds no policy for most calls.
  matching: [
    "policy/(match|match-(run|facts|scratch|reveals)|conditions).ts",
    "glob/(glob|path-glob|sequence).ts",
    "facts/(loss|recorded).ts",
  ],
  work: ["machine/work/(?!turns)*", "report/saves.ts", "facts/file-kinds.ts"],
  stops: [
    "core/redaction/*",
    "traces/values.ts",
    "policy/(wording|approval).ts",
    "hook/(asking|typed-allow|trial-notice).ts",
    "machine/(named-)?overrides.ts",
    "evidence/evidence.ts",
  ],
  // The transcripts' readers import this for files that the hook never opens.
  rows: ["traces/(rows|loose-json|source).ts", "base/(text|diagnostics).ts", "@exodus/bytes/*"],
  refusals: [
    "(hook/refusal-hint|machine/refusals|suggestions/kinds).ts",
    "agents/*/transcript*",
    "core/traces/(?!json-scan)*",
  ],
  seldom: [
    "effects/(mcp-tools|patch).ts",
    "facts/(branch|pushes|file-text).ts",
    "policy/(match-(change|text|commits)|staging|history-paths).ts",
    "skills/(needs|permissions).ts",
    "machine/(skill-copies|gather-commit|default-branch).ts",
    "git/own-remote.ts",
  ],
};

/** For a default import of a built-in module, each part would copy all of its keys. */
const pathOnce: Plugin = {
  name: "path-once",
  resolveId: {
    filter: { id: /^node:path$/ },
    handler: (id, importer) => (importer === "\0path" ? { id, external: true } : "\0path"),
  },
  load: {
    filter: { id: /^\0path$/ },
    handler: () => 'const path = require("node:path"); export default path; export const { posix } = path;',
  },
};

export async function bundleParts(folder: string): Promise<void> {
  const built = await rolldown({
    cwd: ROOT,
    input: { main: "app/hook/main.ts" },
    platform: "node",
    // Some packages' UMD builds hide their requires from the bundler.
    resolve: { mainFields: ["module", "main"] },
    preserveEntrySignatures: "allow-extension",
    plugins: [aheadOfTime, pathOnce],
  });
  const { output } = await built.generate({
    format: "cjs",
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name].cjs",
    minify: true,
    comments: false,
    strict: true,
    esModule: false,
    externalLiveBindings: false,
    generatedCode: { symbols: false },
    codeSplitting: {
      includeDependenciesRecursively: false,
      groups: Object.entries(PARTS).map(([name, paths]) => ({
        name,
        test: new RegExp(`/(${paths.join("|").replaceAll("*", ".*")})$`),
      })),
    },
  });
  const parts = output.filter((each) => each.type === "chunk");
  checkParts(parts);
  for (const part of parts) writeFileSync(`${folder}/${part.fileName}`, sourceOf(part));
}

const sourceOf = ({ code }: OutputChunk): string => `(function (exports, require) {${inAscii(code)}\n})`;

/** Loads every part, to find one that `main` needs at once, or two that need each other. */
function checkParts(parts: OutputChunk[]): void {
  const library = parts.find(({ isEntry }) => isEntry)?.moduleIds.find((id) => id.includes("node_modules"));
  if (library)
    throw new Error(`Every call would load ${library}. Give it a part in PARTS, or do without it.`);
  const sources = new Map(parts.map((part) => [`./${part.fileName}`, sourceOf(part)]));
  const loaded = new Map<string, Exports>();
  const loading: string[] = [];
  const load = (id: string): Exports => {
    const chain = [...loading, id].join(" → ");
    if (loading.includes(id) || loading.includes("./main.cjs")) {
      throw new Error(
        `A part uses another while it loads: ${chain}. Use that name inside a function instead.`,
      );
    }
    loading.push(id);
    const exports = {};
    (runInThisContext(sources.get(id) ?? "") as (...args: unknown[]) => void)(exports, requireLazily);
    loaded.set(loading.pop() ?? id, exports);
    return exports;
  };
  const requireLazily = (id: string): unknown =>
    sources.has(id)
      ? new Proxy({}, { get: (_, key) => (loaded.get(id) ?? load(id))[key] })
      : createRequire(import.meta.url)(id);
  for (const id of ["./main.cjs", ...sources.keys()]) if (!loaded.has(id)) load(id);
}
