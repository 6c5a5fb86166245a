/** Finds a checkout's instruction files, wherever agents look for them. */
import { readFileSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { instructionPaths } from "../../agents/instructions.ts";
import { unique } from "../../core/base/collections.ts";
import { type Diagnostic, error, startOf } from "../../core/base/diagnostics.ts";
import { codeOf, messageOf, unlessRefused } from "../../core/base/errors.ts";
import { LIMITS } from "../../core/base/limits.ts";
import { decodeLossy } from "../../core/base/text.ts";
import { type InstructionFile, suggestFromInstructions } from "../../core/suggestions/from-instructions.ts";
import type { Findings } from "../../core/suggestions/suggestion.ts";
import { tryGit } from "../../git/run.ts";
import { isWithin } from "../../machine/trace-files.ts";

/** Agents read these when they work below their folder. */
const NESTED = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const OF_WHOLE_PROJECT = [
  ".cursorrules",
  ".windsurfrules",
  ".clinerules",
  ".claude/rules/**/*.md",
  ".cursor/rules/**/*.md*",
  ".github/instructions/**/*.instructions.md",
];
/** What lies in these is a sample, or another project's. */
const FOREIGN = /(?:^|\/)(?:node_modules|vendor|third_party|fixtures?|__fixtures__|testdata|templates?)\//;

export async function loadInstructions(root: string): Promise<Pick<Findings, "suggestions" | "skipped">> {
  const globs = [...NESTED.map((name) => `**/${name}`), ...OF_WHOLE_PROJECT].map((glob) => `:(glob)${glob}`);
  const listed = await tryGit(root, [
    "--no-literal-pathspecs",
    "ls-files",
    "-z",
    "--cached",
    "--others",
    "--exclude-standard",
    "--",
    ...globs,
  ]);
  const found = (listed ?? "").split("\0").filter((name) => name && !FOREIGN.test(name));
  const top = realpathSync(root);
  const files = new Map<string, InstructionFile>();
  const skipped: Diagnostic[] = [];
  for (const name of unique([...instructionPaths(), ...found])) {
    // CLAUDE.md is often a link to AGENTS.md. A link out of the checkout is not followed.
    const real = unlessRefused(() => realpathSync(path.join(root, name)));
    if (real === undefined || !isWithin(top, real) || files.has(real)) continue;
    try {
      const stats = statSync(real);
      if (!stats.isFile()) continue;
      if (stats.size > LIMITS.recordBytes) throw new Error("it is too large");
      const isNested = NESTED.includes(path.posix.basename(name)) && !/^\.|^[^/]+$/.test(name);
      files.set(real, {
        path: path.relative(top, real).replaceAll(path.sep, "/"),
        folder: isNested ? `${path.posix.dirname(name)}/` : "",
        text: decodeLossy(readFileSync(real)),
      });
    } catch (thrown) {
      const why = `This file cannot be read: ${codeOf(thrown) ?? messageOf(thrown)}.`;
      skipped.push(error(startOf(name), "instructions-unreadable", why, "Its lines were left out."));
    }
  }
  return { suggestions: suggestFromInstructions([...files.values()]), skipped };
}
