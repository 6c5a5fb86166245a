/** What a person's yes covers. */
import { posix } from "node:path";
import { unique } from "../base/collections.ts";
import { digestOf } from "../base/digest.ts";
import type { Place } from "../effects/call.ts";
import { discardsOf } from "../effects/discards.ts";
import type { Effect, PathEffect, RunEffect } from "../effects/effect.ts";
import { checkoutOf, folderOfEffect } from "../effects/folders.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { isAtOrBelow } from "../effects/paths.ts";
import { isUnsaved } from "../facts/loss.ts";
import type { Match } from "./verdict.ts";

/** What one rule asks about one call. */
export interface Question {
  /** Names the rule and its policy's content, so that a yes does not outlive a change to either. */
  rule: string;
  /** Digests of what the call would act on, the same for every spelling. */
  targets: string[];
  /** How far a yes reaches beyond this call. */
  reach?: "session" | Area[];
}

/** A folder in which a yes holds. */
export interface Area {
  act: "read" | "write" | "run";
  folder: string;
  /** It covers the folders below this one too. */
  deep: boolean;
}

/** A yes that reaches beyond its call. */
export interface StandingApproval extends Required<Omit<Question, "targets">> {
  /** The ask that it answered. */
  event: string;
}

const ruleOf = ({ hash, rule }: Match): string => `${hash} ${rule}`;

/** Works out what a match asks. `rootAround` finds the Git checkout, of any repository, that holds a path. */
export function questionOf(
  match: Match,
  place: Place,
  rootAround: (path: string) => string | undefined,
): Question {
  const question = { rule: ruleOf(match), targets: targetsOf(match, place) };
  if (match.remember === "session") return { ...question, reach: "session" };
  const areas = match.remember ? (match.asked ?? []).flatMap((each) => areasOf(each, place, rootAround)) : [];
  const reach = [...new Map(areas.map((area) => [`${area.act} ${area.folder}`, area])).values()];
  return reach.length > 0 ? { ...question, reach } : question;
}

/** Tells whether a yes to one question answers another. */
export function answers(given: Question, wanted: Question): boolean {
  return given.rule === wanted.rule && wanted.targets.every((target) => given.targets.includes(target));
}

/** Returns what is left to ask of a match after earlier approvals, or the approval that leaves nothing. */
export function recall(
  match: Match,
  approvals: readonly StandingApproval[],
  place: Place,
): { left: Match } | StandingApproval {
  const own = match.remember ? approvals.filter(({ rule }) => rule === ruleOf(match)) : [];
  const whole = own.find(({ reach }) => reach === "session" && match.remember === "session");
  if (whole) return whole;
  const covering = (effect: Effect): StandingApproval | undefined =>
    own.find(({ reach }) => reach !== "session" && reach.some((area) => holdsIn(area, effect, place)));
  const asked = (match.asked ?? []).filter((effect) => !covering(effect));
  const [effect] = asked;
  if (!effect) return (match.effect && covering(match.effect)) ?? { left: match };
  const shown = match.effect && asked.includes(match.effect) ? match.effect : effect;
  return { left: { ...match, asked, effect: shown, fragment: shown.fragment } };
}

function targetsOf({ asked, effect, fragment, atRisk }: Match, place: Place): string[] {
  const effects = asked ?? (effect ? [effect] : []);
  // Where all that is at risk is known, that is the target, whichever command would destroy it.
  const isListed = atRisk !== undefined && !atRisk.more && !atRisk.work.some(isUnsaved);
  const targets = [
    ...effects.map((each) => (isListed && discardedIn(each, place)) || subjectOf(each, place)),
    ...(atRisk?.work.map(({ kind, name }) => [kind, name]) ?? []),
  ];
  return unique((targets.length > 0 ? targets : [fragment]).map((target) => digestOf(target).slice(-16)));
}

/** Finds the checkout in which an effect throws work away, if the call leaves nothing open. */
function discardedIn(effect: Effect, place: Place): string | undefined {
  const folder = "path" in effect ? effect.path : folderOfEffect(effect, place);
  const isOpen =
    folder === undefined || folder.includes(ELLIPSIS) || (effect.kind === "run" && effect.partial);
  return isOpen || discardsOf(effect).length === 0 ? undefined : checkoutOf(folder, place);
}

function subjectOf(effect: Effect, place: Place): unknown {
  switch (effect.kind) {
    case "run":
      return commandOf(effect, place);
    case "fetch":
      return [effect.kind, effect.host];
    case "tool":
      return [effect.kind, effect.name, effect.arguments];
    case "unknown":
      return [effect.kind, effect.fragment, place.cwd];
    default: {
      const { kind, path, glob, recursive, names, fragment } = effect;
      return { kind, path, glob, recursive, names, as: path.includes(ELLIPSIS) ? fragment : undefined };
    }
  }
}

/** These only change how much a command prints. */
const INCIDENTAL = new Set(["-q", "-v", "--no-pager"]);

/** The tables do not say which flags are synonyms, but by convention `-f` is `--force`. */
const shortened = (flag: string): string => flag.replace(/^-(-[a-z])[a-z]+$/, "$1");

function commandOf(run: RunEffect, place: Place): unknown {
  const { program, subcommand, operands, env, partial, fragment } = run;
  const folder = folderOfEffect(run, place);
  // Git's `-C` is in the folder.
  const counts = (flag: string): boolean => !(program === "git" && flag === "-C");
  const options = Object.entries(run.options).filter(([name]) => counts(name));
  return {
    words: [program, ...subcommand, ...operands],
    flags: unique(run.flags.filter(counts).map(shortened))
      .filter((flag) => !INCIDENTAL.has(flag))
      .sort(),
    options: unique(
      options.flatMap(([name, values]) => values.map((value) => `${shortened(name)} ${value}`)),
    ).sort(),
    env,
    sql: run.sql,
    folder,
    as: partial || folder === undefined ? fragment : undefined,
  };
}

/** The part of a path that is known before the call runs. */
function knownPartOf({ path, glob }: PathEffect): string {
  const open = path.search(glob ? /[*?[\\…]/ : /…/);
  return open === -1 ? path : path.slice(0, path.lastIndexOf("/", open)) || "/";
}

/** A yes to a deletion is given for that deletion alone. */
function areasOf(effect: Effect, place: Place, rootAround: (path: string) => string | undefined): Area[] {
  // A yes about one file in the home folder, or beside the workspace, says nothing of all that is below them.
  const isNarrow = (folder: string): boolean =>
    folder === place.workspace || [place.home, place.workspace].every((own) => !isAtOrBelow(own, folder));
  const areaAt = (act: Area["act"], path: string, folder: string): Area[] => {
    const root = rootAround(path);
    if (root !== undefined && isNarrow(root)) return [{ act, folder: root, deep: true }];
    if (isNarrow(folder)) return [{ act, folder, deep: true }];
    const isFolder = "path" in effect && (effect.recursive ?? effect.by?.program === "mkdir");
    const made = isFolder && isNarrow(path) ? [{ act, folder: path, deep: true }] : [];
    return [{ act, folder, deep: false }, ...made];
  };
  if (effect.kind === "read" || effect.kind === "write") {
    const known = knownPartOf(effect);
    return areaAt(effect.kind, known, known === effect.path ? posix.dirname(known) : known);
  }
  const folder = effect.kind === "run" ? folderOfEffect(effect, place) : undefined;
  return folder === undefined ? [] : areaAt("run", folder, folder);
}

function holdsIn({ act, folder, deep }: Area, effect: Effect, place: Place): boolean {
  if (!("path" in effect)) {
    const cwd = act === "run" && effect.kind === "run" ? folderOfEffect(effect, place) : undefined;
    return cwd !== undefined && (deep ? isAtOrBelow(cwd, folder) : cwd === folder);
  }
  const known = knownPartOf(effect);
  const isOne = known === effect.path && !effect.recursive;
  if (effect.kind === "delete") {
    // Deleting one file does no more than writing over it.
    return (
      act === "write" &&
      deep &&
      known !== folder &&
      isAtOrBelow(known, folder) &&
      (isOne || effect.moved === true)
    );
  }
  return (
    act === effect.kind && (deep ? isAtOrBelow(known, folder) : isOne && posix.dirname(known) === folder)
  );
}
