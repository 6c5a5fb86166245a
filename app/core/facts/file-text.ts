/** What a file holds once some of a call's changes are made. */
import type { Edit, Effect, PathEffect } from "../effects/effect.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { isAtOrBelow } from "../effects/paths.ts";

/** Returns the file's text after the change, or undefined if an edit does not fit it. */
export function textAfter(
  before: string,
  { kind, edits, content, replaces }: PathEffect,
): string | undefined {
  if (kind === "delete") return "";
  if (!edits) return (replaces || content?.whole ? "" : before) + (content?.text ?? "");
  return edits.reduce<string | undefined>(
    (text, edit) => applied(text, edit),
    before.replaceAll("\r\n", "\n"),
  );
}

function applied(text: string | undefined, edit: Edit): string | undefined {
  if (!text?.includes(edit.old)) return undefined;
  return edit.all && edit.old
    ? text.replaceAll(edit.old, () => edit.new)
    : text.replace(edit.old, () => edit.new);
}

/** Tells whether an effect names one file, and the whole of its name is known. */
export function isOnePath({ path, glob, names }: PathEffect): boolean {
  return !glob && !names && !path.includes(ELLIPSIS);
}

/** Tells whether the call shows all that a change puts in its file. */
export function isSpeltOut({ kind, edits, content }: PathEffect): boolean {
  if (kind === "delete" || edits) return true;
  return content !== undefined && (content.whole || !content.text.includes(ELLIPSIS));
}

/** How a file's text comes about. `from` is its text before the call, which only matters unless `isFresh`. */
export interface Making {
  isFresh: boolean;
  text: (from: string) => string | undefined;
}

/** Past this many, a call's changes are not followed, so that the work stays linear. */
const MAX_CHANGES = 200;

const changes = new WeakMap<readonly Effect[], PathEffect[]>();

/** Follows a call's changes to one file, as far as `until`. Returns undefined if the call does not show them. */
export function makingOf(path: string, effects: readonly Effect[], until?: Effect): Making | undefined {
  const all =
    changes.get(effects) ??
    effects.filter((effect): effect is PathEffect => effect.kind === "write" || effect.kind === "delete");
  changes.set(effects, all);
  if (all.length > MAX_CHANGES) return undefined;
  const end = until ? effects.indexOf(until) : Infinity;
  const own = all.filter((effect) => mayChange(effect, path) && (!until || effects.indexOf(effect) < end));
  const start = own.findLastIndex(
    (effect) =>
      effect.path === path && (effect.kind === "delete" || effect.replaces || effect.content?.whole),
  );
  const steps = own.slice(Math.max(start, 0));
  if (!steps.every((effect) => effect.path === path && isSpeltOut(effect))) return undefined;
  return {
    isFresh: start >= 0,
    text: (from) =>
      steps.reduce<string | undefined>(
        (text, step) => (text === undefined ? text : textAfter(text, step)),
        from,
      ),
  };
}

function mayChange(effect: PathEffect, path: string): boolean {
  if (isOnePath(effect)) return effect.recursive ? isAtOrBelow(path, effect.path) : path === effect.path;
  return path.startsWith(effect.path.split(/[*?[…]/, 1).join(""));
}
