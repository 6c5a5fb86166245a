/** What an agent's settings make it run, and what a change to them does. */
import { parse as parseJsonc, type ParseError } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import type { Location } from "../../base/diagnostics.ts";
import {
  asArray,
  asObject,
  asString,
  canonicalJson,
  isObject,
  type JsonObject,
  valuesIn,
} from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import type { Concern } from "./concern.ts";
import { judgeShell } from "./judge.ts";

/** One hook, one server, or one value of any other key. */
export interface Setting {
  kind: "hook" | "server" | "other";
  /** A hook's event, a server's name, or else the key with dots. */
  name: string;
  value: unknown;
  /** The command that it runs, or the address that it calls. */
  target?: string;
}

const SERVER_LISTS = ["mcpServers", "mcp_servers", "servers", "lspServers"];

/** The keys by which agents skip hooks, and the value that leaves them on. */
const SWITCHES = new Map<string, boolean>([
  ["disableAllHooks", false],
  ["features.hooks", true],
  ["features.codex_hooks", true],
  ["hooksConfig.enabled", true],
  ["hooksConfig.disabled", false],
  ["tools.enableHooks", true],
]);

/** Keys that start a program, bring in a plugin's hooks and servers, or set what hooks and the model's client run under. */
const RUNS_CODE =
  /^(env|shell_environment_policy\.set|enabledPlugins|plugins|extraKnownMarketplaces|model_providers)\.|^(notify|enableAllProjectMcpServers|enabledMcpjsonServers)$|(command|helper|authRefresh|credentialExport|base_url)$/i;
const NO_PROMPTS = /^(bypassPermissions|danger-full-access|yolo|(Bash|Shell|run_shell_command)(\(:?\*\))?)$/;

/** Parses JSON with comments, or TOML. Undefined when it is neither, or too large. */
export function parseAgentSettings(path: string, text: string): JsonObject | undefined {
  if (text.length > LIMITS.recordBytes) return undefined;
  try {
    const errors: ParseError[] = [];
    const value: unknown = path.endsWith(".toml")
      ? JSON.parse(JSON.stringify(parseToml(text)))
      : parseJsonc(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    // An agent takes this key as any other, and the parser would hide what is under it.
    return errors.length > 0 || text.includes('"__proto__"') ? undefined : asObject(value ?? {});
  } catch (thrown) {
    if (thrown instanceof TomlError || thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}

/** Lists what settings hold. A file that is only for servers may list them at its top. */
export function settingsIn(path: string, settings: JsonObject): Setting[] {
  return Object.entries(settings).flatMap(([key, value]) => {
    if (key === "hooks" && isObject(value)) return Object.entries(value).flatMap(hooksOf);
    if (SERVER_LISTS.includes(key)) {
      const lists = [value].flat().map((each) => asObject(each) ?? { [String(each)]: each });
      return lists.flatMap(Object.entries).map(serverOf);
    }
    return /mcp\.json$/i.test(path) && isObject(value) ? serverOf([key, value]) : leavesOf(key, value, 0);
  });
}

function hooksOf([name, entries]: [string, unknown]): Setting[] {
  return [entries].flat().flatMap((entry) => {
    const { hooks, ...matcher } = asObject(entry) ?? {};
    const each = Array.isArray(hooks) ? hooks.map((hook: unknown) => ({ matcher, hook })) : [{ hook: entry }];
    return each.map((value): Setting => ({ kind: "hook", name, value, target: targetOf(value.hook) }));
  });
}

function serverOf([name, value]: [string, unknown]): Setting {
  return { kind: "server", name, value, target: targetOf(value) };
}

function targetOf(entry: unknown): string | undefined {
  const { command, bash, args, url, httpUrl } = asObject(entry) ?? {};
  const words = [command ?? bash ?? url ?? httpUrl ?? []].flat().concat(asArray(args));
  const quoted = words.map((word, index) =>
    typeof word === "string" && !(index > 0 && /\s/.test(word)) ? word : JSON.stringify(word),
  );
  return quoted.join(" ") || undefined;
}

function leavesOf(name: string, value: unknown, depth: number): Setting[] {
  if (isObject(value) && depth < LIMITS.nesting) {
    return Object.entries(value).flatMap(([key, inner]) => leavesOf(`${name}.${key}`, inner, depth + 1));
  }
  return [value].flat().map((each) => ({ kind: "other", name, value: each }));
}

/** Names what `after` adds to `before` or takes from it, and judges the commands that it adds. */
export function reviewSettings(
  { before, after }: Record<"before" | "after", readonly Setting[]>,
  locate: (setting?: Setting) => Location,
  policies: PolicySet,
): Concern[] {
  const keyOf = ({ kind, name, value }: Setting): string => canonicalJson([kind, name, value]);
  const [had, has] = [new Set(before.map(keyOf)), new Set(after.map(keyOf))];
  const added = after.filter((each) => !had.has(keyOf(each)));
  const changed = new Set(added.map(({ name }) => name));
  const removed = before.filter((each) => !has.has(keyOf(each)));
  return [
    ...added.flatMap((setting) => {
      const at = locate(setting);
      const command = setting.target ?? (RUNS_CODE.test(setting.name) ? asString(setting.value) : undefined);
      const judged = command
        ? judgeShell(at.file, { kind: "hook", line: at.line, text: command }, policies)
        : [];
      return [
        { ...addition(setting), at },
        ...judged.filter(({ grave }) => grave).map((each) => ({ ...each, at })),
      ];
    }),
    ...removed.flatMap((setting): Concern[] => {
      const { kind, name, value, target } = setting;
      const about = { at: locate(), quote: target ?? JSON.stringify(value) };
      if (kind === "hook")
        return [{ code: "hooks-off", phrase: `removes or alters a ${name} hook`, grave: true, ...about }];
      if (SWITCHES.get(name) === true && value === true && !changed.has(name)) {
        return [
          { code: "hooks-off", phrase: `no longer turns hooks on with ${name}`, grave: true, ...about },
        ];
      }
      return /\.(deny|ask|exclude)$/.test(name)
        ? [{ code: "setting", phrase: `takes an entry out of ${name}`, ...about }]
        : [];
    }),
  ];
}

function addition({ kind, name, value, target }: Setting): Omit<Concern, "at"> {
  // A server's variables and headers can do as much as its command.
  const whole = JSON.stringify(value);
  if (kind === "hook")
    return {
      code: "hook",
      phrase: `adds a ${name} hook`,
      quote: target ?? whole,
      context: whole,
      grave: true,
    };
  if (kind === "server")
    return { code: "server", phrase: `adds or alters the server ${name}`, quote: whole, grave: true };
  const quote = `${name}: ${whole}`;
  if (SWITCHES.has(name) && value !== SWITCHES.get(name))
    return { code: "hooks-off", phrase: "turns hooks off", quote, grave: true };
  if (RUNS_CODE.test(name) && value !== false) {
    return { code: "hook", phrase: "changes what an agent runs as it starts", quote, grave: true };
  }
  const waives = NO_PROMPTS.test(String(value)) && !/\.(deny|ask|exclude)$/.test(name);
  return {
    code: "setting",
    phrase: waives ? "waives the agent's prompts" : `sets ${name}`,
    quote,
    grave: waives,
  };
}

/** Returns a way to find the line of a setting in its file: where its value is written, or else its name. */
export function locatorIn(file: string, text: string): (setting?: Setting) => Location {
  return (setting) => {
    const texts = valuesIn(setting?.value).filter((each) => typeof each === "string");
    const longest = texts.reduce((a, b) => (b.length > a.length ? b : a), "");
    const sought = [
      longest && JSON.stringify(longest).slice(1, -1),
      longest,
      setting?.name.split(".").at(-1),
    ];
    const offset = sought.map((each) => (each ? text.indexOf(each) : -1)).find((each) => each >= 0) ?? 0;
    return { file, line: text.slice(0, offset).split("\n").length, column: 1 };
  };
}
