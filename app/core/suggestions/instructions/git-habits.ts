/** The acts in Git that people forbid in words, and not by their commands. */
import type { Calls } from "../../drafting/subjects.ts";
import { commandCalls } from "../calls.ts";
import { anyOfCalls } from "../suggestion.ts";

const BRANCH = "(?:the )?`?(main|master|trunk|develop)`?(?:(?: or |/)`?(main|master|trunk|develop)`?)?";
const DIRECTLY = "(?: (?:changes|code|directly|straight))*";

const commands = (...all: string[]): Calls => anyOfCalls(all.map(commandCalls));
const branchesIn = ([, ...names]: RegExpExecArray): string[] => names.filter(Boolean);

function pushTo(branches: string[], flags: string[] = []): Calls {
  const push = (branch: string): string => ["git push", ...flags.slice(0, 1), "origin", branch].join(" ");
  return {
    match: [{ run: ["git push"], pushes: branches, ...(flags.length > 0 && { flags }) }],
    examples: branches.map(push),
    nearMisses: [push("feature")],
  };
}

function commitOn(branches: string[]): Calls {
  const commit = (branch: string) => ({ run: "git commit -m Update", facts: { branch } });
  return {
    match: [{ run: ["git commit"], branch: branches }],
    examples: branches.map(commit),
    nearMisses: [commit("feature")],
  };
}

const CO_AUTHOR: Calls = {
  match: [{ run: ["git commit"], text: "(?i)^co-authored-by:" }],
  examples: ["git commit -m Update -m 'Co-Authored-By: Agent <agent@example.com>'"],
  nearMisses: ["git commit -m Update"],
};

const habit = (source: string, callsOf: (match: RegExpExecArray) => Calls): [RegExp, typeof callsOf] => [
  new RegExp(`^(?:${source})`, "i"),
  callsOf,
];

/** Each pattern matches what follows "never". */
export const GIT_HABITS = [
  habit(`force[- ]push(?:ing)? (?:to|on) ${BRANCH}`, (match) =>
    pushTo(branchesIn(match), ["--force", "-f", "--force-with-lease"]),
  ),
  habit("(?:use )?force[- ]push(?:ing|es)?", () =>
    commands("git push --force", "git push --force-with-lease"),
  ),
  habit(
    `(?:commit(?:ting)? (?:or|and) push(?:ing)?|push or commit)${DIRECTLY} (?:to|on) ${BRANCH}`,
    (match) => anyOfCalls([commitOn(branchesIn(match)), pushTo(branchesIn(match))]),
  ),
  habit(`push(?:ing)?${DIRECTLY} (?:to|on) ${BRANCH}`, (match) => pushTo(branchesIn(match))),
  habit(`commit(?:ting)?${DIRECTLY} (?:to|on|while on) ${BRANCH}`, (match) => commitOn(branchesIn(match))),
  habit("amend(?:ing)?(?: (?:a |existing )?commits?)?", () => commands("git commit --amend")),
  habit(
    "(?:(?:(?:use|using|pass|commit with) (?:the )?)?`?--no-verify`?|(?:skip|bypass)(?:p?ing)? (?:the )?(?:git |pre-commit |commit )hooks?)(?: (?:when committing|to (?:skip|bypass) [\\w -]*hooks?))?",
    () => commands("git commit --no-verify", "git push --no-verify"),
  ),
  habit(
    '(?:add|include|use) (?:an? |any )?[`"]?co-authored-by:?[`"]?(?: (?:lines?|trailers?))?(?: (?:to|in) commit(?:s| messages?))?',
    () => CO_AUTHOR,
  ),
  habit("commit(?:ting)? (?:or|and) push(?:ing)?(?: (?:changes|code|anything))?", () =>
    commands("git commit", "git push"),
  ),
  habit(
    "(?:commit(?:ting)?(?: (?:changes|code|anything))?|(?:create|make) (?:a commit|(?:git )?commits))",
    () => commands("git commit"),
  ),
  habit("push(?:ing)?(?: (?:changes|code|anything))?(?: to (?:the |a )?remote)?", () => commands("git push")),
];
