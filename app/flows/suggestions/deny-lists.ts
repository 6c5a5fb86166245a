/** Finds the agents' own deny lists: the project's, and then this person's. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { DENY_LISTS, type DenyListFormat } from "../../agents/deny-lists.ts";
import { BadSettings, type DenyListOrigin, fromHome } from "../../agents/permission-entries.ts";
import { type Diagnostic, error } from "../../core/base/diagnostics.ts";
import { codeOf, messageOf, unlessRefused } from "../../core/base/errors.ts";
import { LIMITS } from "../../core/base/limits.ts";
import { decodeLossy } from "../../core/base/text.ts";
import type { NativeRule } from "../../core/suggestions/deny-lists/native-rule.ts";
import { type DenyList, suggestFromDenyLists } from "../../core/suggestions/from-deny-lists.ts";
import type { Findings } from "../../core/suggestions/suggestion.ts";
import { homeOf } from "../../machine/state.ts";

interface Candidate extends Omit<DenyList, "rules"> {
  file: string;
  parse: DenyListFormat["parse"];
  origin: DenyListOrigin;
}

export function loadDenyLists(
  root: string,
  env: NodeJS.ProcessEnv,
): Pick<Findings, "suggestions" | "skipped"> {
  const lists: DenyList[] = [];
  const skipped: Diagnostic[] = [];
  for (const { file, parse, origin, ...list } of candidatesIn(root, env)) {
    const stats = unlessRefused(() => statSync(file));
    if (!stats?.isFile()) continue;
    try {
      if (stats.size > LIMITS.recordBytes) throw new Error("it is too large");
      const rules = parse(decodeLossy(readFileSync(file)), origin);
      lists.push({ ...list, rules: rules.map((rule) => withoutOwner(rule, origin.home)) });
    } catch (thrown) {
      const at = { file: list.path, line: thrown instanceof BadSettings ? thrown.line : 1, column: 1 };
      const why = `This file cannot be read: ${codeOf(thrown) ?? messageOf(thrown)}.`;
      skipped.push(error(at, "deny-list-unreadable", why, "Its rules were left out."));
    }
  }
  return { suggestions: suggestFromDenyLists(lists), skipped };
}

/** A home folder in a command would name its owner, and match for nobody else. */
function withoutOwner(rule: NativeRule, home: string): NativeRule {
  const shorten = (pattern: string): string =>
    pattern.replace(/(?<=^|[ *])\/[^ *]+/g, (word) => fromHome(word, home));
  const targets = rule.targets.map((each) =>
    each.kind === "command" ? { ...each, pattern: shorten(each.pattern) } : each,
  );
  return { ...rule, targets };
}

function candidatesIn(root: string, env: NodeJS.ProcessEnv): Candidate[] {
  const home = homeOf(env);
  const all = DENY_LISTS.flatMap(({ project, local = [], user, folder: folderOf, parse }) => {
    const folder = folderOf(home, env);
    const shown = fromHome(folder, home);
    return [
      ...filesIn(root, [...project, ...local]).map((name) => ({
        file: path.join(root, name),
        path: name,
        personal: local.includes(name),
        parse,
        origin: { home },
      })),
      ...filesIn(folder, user).map((name) => ({
        file: path.join(folder, name),
        path: `${shown}/${name}`,
        personal: true,
        parse,
        origin: { home, folder: shown },
      })),
    ];
  });
  return all.sort((a, b) => Number(a.personal) - Number(b.personal));
}

function filesIn(base: string, patterns: readonly string[]): string[] {
  return patterns.flatMap((pattern) => {
    const [folder = "", extension] = pattern.split("*");
    if (extension === undefined) return pattern;
    const names = unlessRefused(() => readdirSync(path.join(base, folder))) ?? [];
    return names
      .filter((name) => name.endsWith(extension))
      .sort()
      .map((name) => folder + name);
  });
}
