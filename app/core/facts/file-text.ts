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

/** The changes by which a call makes a file's text. If `isFresh`, the first leaves nothing of the old. */
export interface Making {
  path: string;
  steps: PathEffect[];
  isFresh: boolean;
}

/** Past this many, a call's changes are not followed, so that the work stays linear. */
const MAX_CHANGES = 200;

const indexes = new WeakMap<readonly Effect[], { changes: PathEffect[]; before: Map<Effect, number> }>();

/** Finds a call's changes to one file, as far as `until`. Returns undefined if the call does not show their text. */
export function makingOf(path: string, effects: readonly Effect[], until?: Effect): Making | undefined {
  const { changes, before } = indexes.get(effects) ?? {
    changes: [] as PathEffect[],
    before: new Map<Effect, number>(),
  };
  for (const effect of before.size === 0 ? effects : []) {
    before.set(effect, changes.length);
    if (effect.kind === "write" || effect.kind === "delete") changes.push(effect);
  }
  indexes.set(effects, { changes, before });
  if (changes.length > MAX_CHANGES) return undefined;
  const own = changes.slice(0, until && before.get(until)).filter((effect) => mayReach(effect, path));
  const start = own.findLastIndex(
    (effect) =>
      effect.path === path && (effect.kind === "delete" || effect.replaces || effect.content?.whole),
  );
  const steps = own.slice(Math.max(start, 0));
  const isShown = steps.every((effect) => effect.path === path && isSpeltOut(effect));
  return isShown ? { path, steps, isFresh: start >= 0 } : undefined;
}

/** Returns the text that the changes make of a file's old one, or undefined if an edit does not fit. */
export function textMade({ steps }: Making, before: string): string | undefined {
  return steps.reduce<string | undefined>(
    (text, step) => (text === undefined ? text : textAfter(text, step)),
    before,
  );
}

/** Tells whether an effect may touch a file, going by the start of its path where that is a glob. */
export function mayReach(effect: PathEffect, path: string): boolean {
  if (isOnePath(effect)) return effect.recursive ? isAtOrBelow(path, effect.path) : path === effect.path;
  return path.startsWith(effect.path.split(/[*?[…]/, 1).join(""));
}
