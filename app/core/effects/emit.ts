import type { Edit, Effect, PathEffect, RunEffect, UnknownEffect } from "./effect.ts";
import { checkoutOf } from "./folders.ts";
import {
  ELLIPSIS,
  FETCHED,
  QUESTION,
  RUN_TIME,
  STAMP,
  STAR,
  UNKNOWN,
  foundIndex,
  foundMark,
  isFetched,
  isGlob,
  isKnown,
  isLiteral,
  shown,
  unmarkWildcards,
} from "./marks.ts";
import { followLinks, resolvePath } from "./paths.ts";
import type { ReadState } from "./reading.ts";
import { expandsTo } from "./shell/patterns.ts";

/** Where an effect comes from. */
export interface Origin {
  reading: ReadState;
  /** `UNKNOWN` after a `cd` that could not be followed. */
  cwd: string;
  fragment: string;
  run?: RunEffect;
}

export interface PathDetail {
  recursive?: boolean;
  names?: string[];
  /** What a write puts in the file. */
  text?: string;
  /** The text joins what the file already holds. */
  append?: boolean;
  /** A write empties the file first, though its text is not known. */
  truncates?: boolean;
  some?: boolean;
  edits?: Edit[];
  /** Where a delete's content goes. */
  movedTo?: string;
  /** Where a write's content comes from. */
  copiedFrom?: string;
  movedFrom?: string;
}

const EVERY_NAME = new RegExp(`(^|/)${STAR}(/?)$`);
const STDIN = new Set(["-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"]);

export function isStdin(path: string): boolean {
  return STDIN.has(path);
}

export function emitUnknown(origin: Origin, of: UnknownEffect["of"], reason: string): void {
  const { reading, fragment, run } = origin;
  reading.add({ kind: "unknown", of, reason, fragment, ...(run && { by: run }) });
}

/** A stamp in a name or below a folder, as in `backup-$(date +%F)` or `/opt/$$`, cannot move the path to another folder. */
function withStampsAsWildcards(path: string): string {
  if (!path.includes(STAMP)) return path;
  const settled = (name: string, index: number): string => {
    if (name.replaceAll(STAMP, "") !== "") return name.replaceAll(STAMP, STAR);
    return index > 0 && name ? ELLIPSIS : name;
  };
  return path.split("/").map(settled).join("/");
}

/** Reads a round for each item while that is cheap, then one with an unknown item for the rest, or for none. */
export function readRounds(reading: ReadState, items: string[], round: (item: string) => string): string {
  let output = "";
  for (const [index, item] of (items.length > 0 ? items : [UNKNOWN]).entries()) {
    if (index > 0 && !reading.canAfford()) return output + round(UNKNOWN);
    output += round(item);
  }
  return output;
}

/** Turns a glob of every name, or all that a `find` prints, into some of them. It still reaches the same paths. */
export function someOf({ finds }: ReadState, path: string): string {
  const found = finds[foundIndex(path) ?? -1];
  if (!found) return path.replace(EVERY_NAME, `$1${STAR}${QUESTION}$2`);
  return found.some ? path : foundMark(finds.push({ ...found, some: true }) - 1);
}

/** Resolves a path against the current folder to an absolute one, keeping its marks. */
export function locate(origin: Pick<Origin, "cwd" | "reading">, path: string): string {
  origin.reading.spend(origin.cwd.length + path.length);
  const settled = withStampsAsWildcards(path);
  return isKnown(settled) ? resolvePath(origin.cwd, settled) : UNKNOWN;
}

/** Notes on an effect where it happens, if the call has left the folder that it began in. */
export function noteFolder(
  effect: Effect,
  { reading: { place }, cwd }: Pick<Origin, "cwd" | "reading">,
): void {
  if (cwd !== place.cwd)
    effect.cwd = isKnown(cwd) ? followLinks(shown(cwd), place.links ?? {}, false) : ELLIPSIS;
}

/** Resolves a path whose start is known, with `…` for each unknown part of the rest. */
function partlyKnown(origin: Origin, path: string): string | undefined {
  const at = path.search(RUN_TIME);
  if (at < 1 || /\/\.\.(\/|$)/.test(path.slice(at)) || origin.reading.containers > 0) return undefined;
  const located = locate(origin, path.split(RUN_TIME).join(ELLIPSIS));
  const { workspace } = origin.reading.place;
  // The unknown part may be the name that leads into the workspace, unless the path ends before it gets there.
  const [start = ""] = located.split(ELLIPSIS, 1);
  const mayBeInside = workspace.startsWith(start) && (start === "/" || !/…[^/]*$/.test(located));
  return located === UNKNOWN || mayBeInside ? undefined : located;
}

/** A file in a folder that is not known is still what its name says. */
function byNameAlone({ reading }: Origin, path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return isKnown(name) && !/^\.{0,2}$/.test(name)
    ? `${reading.place.workspace}/${ELLIPSIS}/${name}`
    : UNKNOWN;
}

function asPattern(path: string): string {
  return unmarkWildcards(path.replace(/[*?[\\]/g, "\\$&"));
}

export function emitPath(
  origin: Origin,
  kind: PathEffect["kind"],
  path: string,
  detail: PathDetail = {},
): void {
  const { reading, fragment, run } = origin;
  if (path === "") return;
  if (reading.pipes.has(path)) {
    if (kind === "write") reading.pipes.set(path, detail.text ?? UNKNOWN);
    // What goes into a process substitution is not followed.
    reading.flow.now.touched.push(
      kind === "write" ? { kind: "unknown", of: kind, reason: "", fragment } : [],
    );
    reading.flow.reread(path);
    return;
  }
  const found = reading.finds[foundIndex(path) ?? -1];
  if (found) {
    const { names, some } = found;
    for (const start of found.starts)
      emitPath(origin, kind, start, { recursive: true, names, some, movedTo: detail.movedTo });
    return;
  }
  // A name made from a found one, as in `{}.bak`, lies below the same start.
  const beside =
    kind === "read" || !/^.[\w.~-]+$/s.test(path)
      ? undefined
      : reading.finds[foundIndex(path.charAt(0)) ?? -1];
  if (beside) {
    for (const start of beside.starts) emitPath(origin, kind, `${start}/${ELLIPSIS}`);
    return;
  }
  let written = locate(origin, path);
  if (written === UNKNOWN) {
    emitUnknown(origin, kind, `The ${isKnown(path) ? "working folder" : "path"} is only known at run time.`);
    written = partlyKnown(origin, path) ?? (kind === "read" ? byNameAlone(origin, path) : UNKNOWN);
  } else if (reading.containers > 0 && checkoutOf(written, reading.place) === undefined) {
    written = kind === "read" ? byNameAlone(origin, written) : UNKNOWN;
  }
  if (written === UNKNOWN) return;
  if (kind !== "read") {
    if (isFetched(detail.text ?? "")) reading.downloads.add(written);
    else if (detail.text !== undefined && !detail.append) reading.downloads.delete(written);
    const before = detail.append ? reading.texts.get(written) : "";
    if (before === undefined || detail.text === undefined) reading.texts.delete(written);
    else reading.texts.set(written, before + detail.text);
  }

  const { links } = reading.place;
  const real = links ? followLinks(written, links, kind === "delete" && !path.endsWith("/")) : written;
  const glob = isGlob(written);
  const effect: PathEffect = { kind, path: glob ? asPattern(real) : real, fragment };
  if (real !== written) effect.via = glob ? asPattern(written) : written;
  if (glob) effect.glob = true;
  if (detail.recursive) effect.recursive = true;
  if (detail.recursive && detail.names?.length) effect.names = detail.names;
  if (detail.text !== undefined) {
    reading.spend(detail.text.length);
    const known = isKnown(detail.text);
    const text = shown(detail.text);
    if (known || /[^…\s]/.test(text)) effect.content = { text, whole: known && !detail.append };
  }
  if (detail.some) effect.some = true;
  if (detail.edits) effect.edits = detail.edits;
  const empties = detail.truncates || (detail.text !== undefined && !detail.append);
  if (kind === "write" && empties && !reading.absent.includes(written)) effect.replaces = true;
  if (kind === "delete" || effect.replaces) followMoves(origin, effect, written, detail);
  if (run) effect.by = run;
  else noteFolder(effect, origin);
  reading.add(effect);
}

/** A move loses nothing, nor does a write over what was moved or copied, unless the call goes on to destroy that. */
function followMoves(origin: Origin, effect: PathEffect, path: string, detail: PathDetail): void {
  const { reading } = origin;
  const { moves } = reading;
  const { movedTo, copiedFrom, movedFrom } = detail;
  if (!reading.canAfford(moves.size)) moves.forget();
  reading.spend(moves.size);
  if (effect.kind === "delete") {
    const to = movedTo === undefined ? undefined : locate(origin, movedTo);
    if (to !== undefined && isOneFile(to)) moves.overwrite(to);
    return moves.deleted(effect, path, to);
  }
  if (!isOneFile(path)) return;
  if (movedFrom === undefined) moves.overwrite(path);
  if (copiedFrom !== undefined && !path.startsWith("/dev/")) moves.copied(locate(origin, copiedFrom), path);
  moves.replaced(effect, [path]);
  const source = copiedFrom ?? movedFrom;
  // An edit by way of a temporary file, as `sed -i` makes it.
  if (!effect.kept && source !== undefined && reading.canAfford(reading.effects.length)) {
    reading.spend(reading.effects.length);
    if (reading.flow.isMadeFrom(locate(origin, source), effect.path)) effect.kept = true;
  }
}

const isOneFile = (path: string): boolean => isLiteral(path) && !path.includes(ELLIPSIS);

function isDownload(origin: Origin, path: string): boolean {
  const { reading } = origin;
  const located = locate(origin, path);
  if (reading.downloads.has(located)) return true;
  if (!isGlob(located) || !reading.canAfford()) return false;
  return [...reading.downloads].some((download) => {
    // A long loop over many downloads is left unknown rather than stopped for its size.
    const work = located.length * download.length;
    if (!reading.canAfford(work)) return false;
    reading.spend(work);
    return expandsTo(located, download);
  });
}

/** Returns what this call wrote to the file. It is apart from `contentOf`, as a script on disk is not looked into. */
export function textWrittenTo(origin: Origin, path: string): string {
  const { pipes, texts } = origin.reading;
  const text = pipes.get(path) ?? texts.get(locate(origin, path)) ?? UNKNOWN;
  origin.reading.spend(text.length);
  return text;
}

/** Returns what reading the file would give, as far as this call shows it. */
export function contentOf(origin: Origin, path: string): string {
  const { pipes, downloads } = origin.reading;
  return pipes.get(path) ?? (downloads.size > 0 && isDownload(origin, path) ? FETCHED : UNKNOWN);
}

/** Of a URL, `host/path` or `user@host:path`. Empty when there is none. */
function hostOf(address: string): string {
  const [authority = ""] = address.replace(/^[a-z][a-z0-9+.-]*:\/\//i, "").split(/[/?#\\\ufdd4]/, 1);
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  const bare = /^[[\ufdd5]/.test(host) ? host.slice(1, host.indexOf("]")) : (host.split(":", 1)[0] ?? "");
  return bare.toLowerCase().replace(/\.$/, "");
}

export function emitFetch(origin: Origin, address: string): void {
  if (/^file:\/\//i.test(address)) {
    emitPath(origin, "read", address.replace(/^file:\/\/(localhost)?/i, ""));
    return;
  }
  const { reading, fragment, run } = origin;
  const host = hostOf(address);
  if (!isKnown(host)) emitUnknown(origin, "fetch", "The host is only known at run time.");
  else if (host !== "") reading.add({ kind: "fetch", host: shown(host), fragment, ...(run && { by: run }) });
}
