/** What a change gives agents to load, by any way in, read for its reviewer. */
import { posix } from "node:path";
import { groupBy, unique } from "../base/collections.ts";
import { startOf } from "../base/diagnostics.ts";
import { parseJson } from "../base/json.ts";
import { decodeLossy } from "../base/text.ts";
import { excerpt, series } from "../base/words.ts";
import { type Changes, type ControlChange, newBehaviour } from "../changes/changes.ts";
import { isRegular } from "../changes/merge.ts";
import type { PolicySet } from "../policy/policy-set.ts";
import { type AgentFile, agentFileAt } from "../records/agent-files.ts";
import type { Files, TreeFile } from "../records/files.ts";
import type { Control, Snapshot } from "../records/snapshot.ts";
import { redactText } from "../redaction/secrets.ts";
import { policySetOf } from "../replay/in-force.ts";
import { pathIn } from "../skills/folder.ts";
import type { Concern } from "../skills/review/concern.ts";
import { reviewFiles, reviewSkill, worstFirst } from "../skills/review/review.ts";
import { locatorIn, parseAgentSettings, reviewSettings, settingsIn } from "../skills/review/settings.ts";

/** A concern, and the skill or file that raises it. */
export interface Raised extends Concern {
  subject: string;
}

/** Gemini CLI and VS Code take comments. Other agents skip a file that has one, and every hook in it. */
const TAKES_COMMENTS = /(^|\/)\.(gemini|vscode)\/|\.toml$/i;

/** Lists the agents' own skills and settings that a change touches. */
export function agentUnitsOf({ files }: Changes): AgentFile[] {
  const touched = files
    .filter(({ kind }) => kind.startsWith("agent-"))
    .flatMap(({ path }) => agentFileAt(path) ?? []);
  return [...new Map(touched.map((each) => [each.unit, each])).values()];
}

/** Lists the concerns that a change adds, the worst first. The base's policies judge, and what the base had is left out. */
export function reviewChange(base: Snapshot, head: Snapshot, changes: Changes): Raised[] {
  const units = agentUnitsOf(changes);
  const skills = changes.controls.filter((change) =>
    newBehaviour(change).some(({ kind }) => kind === "skill"),
  );
  if (units.length + skills.length === 0) return [];
  const policies = policySetOf(base);
  const [had, has] = [byUnit(base.files), byUnit(head.files)];
  return worstFirst([
    ...skills.flatMap((change) => inSkill(change, policies)),
    ...units.flatMap(({ kind, unit }) => {
      const review = (files = new Map<string, TreeFile>()): Concern[] => reviewFiles(unit, files, policies);
      const concerns =
        kind === "agent-settings"
          ? inSettings(unit, base.files.get(unit), head.files.get(unit), policies)
          : newAmong(review(has.get(unit)), review(had.get(unit)), (file) => file);
      return concerns.map((each) => ({ ...each, subject: unit }));
    }),
  ]);
}

/** Says why the concerns need a security owner, in one sentence for each skill or file. */
export function describeGrave(raised: readonly Raised[]): string[] {
  const grave = raised.filter((each) => each.grave);
  return [...groupBy(grave, ({ subject }) => subject)].map(([subject, own]) =>
    redactText(`${subject}: it ${excerpt(series(unique(own.map(gistOf))), 300)}.`),
  );
}

function gistOf({ code, phrase }: Concern): string {
  return code === "forbidden" ? "asks for what a policy stops" : phrase;
}

/** Tells whether a link among an agent's files leads to another of them, of its own kind, which the gate reviews there. */
export function isGovernedLink(path: string, file: TreeFile | undefined): boolean {
  const from = agentFileAt(path);
  const written = file?.mode === "symlink" ? decodeLossy(file.read()).replace(/\/$/, "") : "/";
  // After a name, ".." leads wherever that name does.
  if (!from || written.startsWith("/") || posix.normalize(written) !== written.replace(/^\.\//, ""))
    return false;
  const target = posix.join(posix.dirname(path), written);
  const isAlike = from.kind === "agent-settings" || posix.basename(target) === posix.basename(path);
  // Only as a whole: one agent's settings mean nothing in another's folder, where they would go unread.
  const isWhole = !/^\.[^.]*$/.test(posix.basename(path));
  return isAlike && isWhole && !/^(\.\.|\.thymus)\//.test(target) && agentFileAt(target)?.kind === from.kind;
}

function byUnit(files: Files): Map<string, Map<string, TreeFile>> {
  const regular = [...files].filter(([, file]) => isRegular(file));
  const groups = [...groupBy(regular, ([path]) => agentFileAt(path)?.unit ?? "")];
  return new Map(groups.map(([unit, entries]) => [unit, new Map(entries)]));
}

function inSkill(change: ControlChange, policies: PolicySet): Raised[] {
  const review = (control?: Control): Concern[] =>
    control?.kind === "skill" ? reviewSkill(control, policies) : [];
  const { live } = change.before;
  return newBehaviour(change).flatMap((skill) => {
    const moved = (file: string): string =>
      live ? pathIn(skill, file.slice(pathIn(live, "").length)) : file;
    return newAmong(review(skill), review(live), moved).map((each) => ({ ...each, subject: skill.key }));
  });
}

/** Lines move, so a concern is known by its file and words. Each of the old ones excuses one. What was not read may have changed. */
function newAmong(now: Concern[], before: Concern[], moved: (file: string) => string): Concern[] {
  const keyOf = ({ phrase, quote, context }: Concern, file: string): string =>
    JSON.stringify([file, phrase, quote, context]);
  const known = groupBy(before, (each) => keyOf(each, moved(each.at.file)));
  return now.filter(
    (each) =>
      ["not-read", "opaque-code", "too-much"].includes(each.code) ||
      !known.get(keyOf(each, each.at.file))?.pop(),
  );
}

function inSettings(
  path: string,
  was: TreeFile | undefined,
  now: TreeFile | undefined,
  policies: PolicySet,
): Concern[] {
  const unseen = (phrase: string): Concern[] => [
    { code: "too-much", at: startOf(path), phrase, grave: true },
  ];
  if ([was, now].some((file) => file && !isRegular(file)))
    return unseen("is or was a link, whose target was not compared");
  const [from = "", to = ""] = [was, now].map((file) => file && decodeLossy(file.read()));
  const settings = parseAgentSettings(path, to);
  if (!settings) return unseen("cannot be read, so an agent may skip it and every hook in it");
  const before = settingsIn(path, parseAgentSettings(path, from) ?? {});
  const concerns = reviewSettings(
    { before, after: settingsIn(path, settings) },
    locatorIn(path, to),
    policies,
  );
  const isSkipped = (text: string): boolean =>
    text !== "" && !TAKES_COMMENTS.test(path) && parseJson(text) === undefined;
  if (isSkipped(to) === isSkipped(from) || !before.some(({ kind }) => kind !== "other")) return concerns;
  return [
    ...concerns,
    ...unseen(`is ${isSkipped(to) ? "no longer" : "now"} strict JSON, without which an agent may skip it`),
  ];
}
