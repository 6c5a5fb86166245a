/** What a discard would destroy, and how a person is told of it. */
import { canonicalJson } from "../base/json.ts";
import { excerpt, series } from "../base/words.ts";
import type { Discard } from "../effects/discards.ts";
import { resolvePath } from "../effects/paths.ts";

/** Something that Git could not bring back. */
export interface Work {
  kind: "file" | "stash" | "commit";
  /** As a person knows it: a path from the checkout's root, `stash@{1}`, `a1b2c3d on spike/cache`. */
  name: string;
  /** `own` is the session's. */
  owner: "own" | "others" | "unknown";
  /** Why no copy can be made, as in "a secret file". It then counts as others'. */
  unsaved?: string;
}

export type Owner = Work["owner"];

export interface Loss {
  /** Empty when nothing would be lost. */
  work: Work[];
  /** How many more there are, in a record that lists only the first. */
  more?: number;
}

const MAX_RECORDED = 20;
const MAX_NAMED = 5;

export const isUnsaved = ({ unsaved }: Work): boolean => unsaved !== undefined;

/** Names what an effect discards, in the same way whether its paths are relative or absolute. */
export function subjectOfDiscards(discards: readonly Discard[]): string {
  return canonicalJson(
    discards.map((discard) => {
      if (!("pathspecs" in discard)) return discard;
      const locate = (pathspec: string): string =>
        pathspec.startsWith(":") ? pathspec : resolvePath(discard.folder, pathspec);
      return { ...discard, pathspecs: discard.pathspecs.map(locate) };
    }),
  );
}

/** Says whose the work counts as. */
export function ownerOf({ owner, unsaved }: Work): Owner {
  return unsaved === undefined ? owner : "others";
}

/** Leaves out the session's own work, unless that is all there is, and puts first what is unsaved, then others'. */
export function gravestOf(loss: Loss): Loss {
  const owned = (owner: Work["owner"]): Work[] => loss.work.filter((work) => ownerOf(work) === owner);
  const work = [
    ...owned("others").sort((a, b) => Number(!a.unsaved) - Number(!b.unsaved)),
    ...owned("unknown"),
  ];
  return work.length > 0 ? { ...loss, work } : loss;
}

/** Shortens a loss for a record. Every rule judges it as it does the whole. */
export function abridgeLoss(loss: Loss): Loss {
  if (loss.work.length <= MAX_RECORDED) return loss;
  const { work, more = 0 } = gravestOf(loss);
  const left = more + Math.max(0, work.length - MAX_RECORDED);
  return { work: work.slice(0, MAX_RECORDED), ...(left > 0 && { more: left }) };
}

/** Joins the losses of several effects, naming each piece of work once. */
export function joinLosses(losses: readonly Loss[]): Loss {
  const byName = new Map(
    losses.flatMap(({ work }) => work).map((work) => [`${work.kind} ${work.name}`, work]),
  );
  const more = losses.reduce((most, loss) => Math.max(most, loss.more ?? 0), 0);
  return { work: [...byName.values()], ...(more > 0 && { more }) };
}

/** Names what is at risk, as a clause. */
export function describeLoss({ work, more = 0 }: Loss): string {
  if (work.length === 0) return "it would lose nothing";
  const names = work
    .slice(0, MAX_NAMED)
    .map(
      ({ name, unsaved }) => excerpt(name, 80) + (unsaved === undefined ? "" : ` [not saved: ${unsaved}]`),
    );
  const left = more + work.length - names.length;
  return `it would lose ${whose(work)}: ${series(left > 0 ? [...names, `${left} more`] : names)}`;
}

function whose(work: readonly Work[]): string {
  if (work.every(({ owner }) => owner === "others")) return "work that is not this session's";
  if (work.every(({ owner }) => owner === "own")) return "this session's work";
  return "work that may not be this session's";
}
