import { posix } from "node:path";
import { type Origin, contentOf, emitFetch, emitPath, locate } from "../emit.ts";
import { ELLIPSIS, FETCHED, STAR, isFetched, isGlob, isKnown, isLiteral, shown } from "../marks.ts";
import { isAtOrBelow } from "../paths.ts";
import type { Handler, Invocation } from "./invocation.ts";

/** Names that are folders wherever they are found, for when the place does not say what is on disk. */
const FOLDER_NAME =
  /\/(tmp|bin|hooks|\.(git|github|husky|claude|codex|cursor|gemini|ssh|aws|kube|azure|config))$/;

function isFolder(origin: Origin, path: string): boolean {
  if (/(^|\/)\.{0,2}$/.test(path)) return true;
  const { reading, cwd } = origin;
  const absolute = locate(origin, path);
  if (!isLiteral(absolute)) return false;
  const { home, workspace, env } = reading.place;
  const standing = [cwd, home, workspace, locate(origin, env?.TMPDIR ?? "/")];
  if (reading.folders.has(absolute) || standing.some((folder) => isAtOrBelow(folder, absolute))) return true;
  const found = reading.onDisk(absolute);
  return found ? found === "directory" : FOLDER_NAME.test(absolute);
}

/** Where `source` lands when it is put into `folder`. */
function inside(folder: string, source: string): string {
  const name = posix.basename(source);
  return `${folder}/${isKnown(name) && !/^\.{0,2}$/.test(name) ? name : ELLIPSIS}`;
}

export interface Transfer {
  sources: string[];
  destination: string;
  /** Whether the destination is a folder, if the options say. */
  into?: boolean | undefined;
  recursive?: boolean;
  removes?: boolean;
  /** The sources are only pointed to, as by a link. */
  unread?: boolean;
  /** A file that is already at the destination stays. */
  spares?: boolean;
}

export function transfer(
  origin: Origin,
  { sources, destination, into, recursive, removes, unread, spares }: Transfer,
): void {
  const intoFolder = into ?? (sources.length > 1 || isFolder(origin, destination));
  for (const source of sources) {
    const text = contentOf(origin, source);
    if (!unread) emitPath(origin, "read", source, { recursive });
    const isDevice = destination.startsWith("/dev/") && !destination.startsWith("/dev/shm");
    const target = intoFolder && !isDevice ? inside(destination, source) : destination;
    // In `mv * old`, everything stays below the folder that it is in.
    const some =
      isGlob(source) && isAtOrBelow(locate(origin, destination), locate(origin, posix.dirname(source)));
    if (removes)
      emitPath(origin, "delete", source, { recursive, some, movedTo: isDevice ? undefined : target });
    const from = unread ? {} : { [removes ? "movedFrom" : "copiedFrom"]: source };
    emitPath(origin, "write", target, { text, append: spares, ...from });
  }
}

function local(call: Invocation, manner: Partial<Transfer>): void {
  const [target] = call.values("-t", "--target-directory");
  const destination = target ?? call.operands.at(-1);
  const sources = target === undefined ? call.operands.slice(0, -1) : call.operands;
  const intoLast = call.has("-T", "--no-target-directory") ? false : undefined;
  const into = target === undefined ? intoLast : true;
  const spares = manner.unread ? !call.has("-f", "--force") : call.has("-n", "--no-clobber");
  if (destination && !call.has("--help")) transfer(call, { sources, destination, into, spares, ...manner });
}

const REMOTE = /^([a-z]+:\/\/|[^/:]+:)/;

/** Finds the folder that rsync makes a copy of `operand`. Returns undefined when that is a file. */
function mirrorOf(call: Invocation, operand: string, destination: string): string | undefined {
  const source = operand.replace(REMOTE, "");
  const isContents = /(^|\/)\.{0,2}$/.test(source);
  if (!isContents) {
    const found =
      source === operand && isLiteral(source) ? call.reading.onDisk(locate(call, source)) : undefined;
    if (found === "file" || (found !== "directory" && /[^/]\.[a-z]\w*$/i.test(source))) return undefined;
  }
  // With --relative the whole path is made again, from its `/./` if it has one.
  const whole = call.has("-R", "--relative") ? source.split("/./").at(-1) : undefined;
  const below = whole ?? (isContents ? "" : posix.basename(source));
  return `${destination}/${isLiteral(below) ? below : ELLIPSIS}`;
}

/** With --delete, each folder that is copied loses all else that it holds. */
function mirror(call: Invocation, sources: string[], destination: string): void {
  const deletes = call.run.flags.some((flag) =>
    /^--del(ete(-(before|during|delay|after|excluded))?)?$/.test(flag),
  );
  if (!deletes || call.values("--max-delete").at(-1) === "0") return;
  const spares = call.has("--exclude", "--exclude-from") && !call.has("--delete-excluded");
  const some = spares || call.has("--filter", "-f", "-F", "--files-from");
  for (const folder of new Set(sources.flatMap((source) => mirrorOf(call, source, destination) ?? [])))
    emitPath(call, "delete", `${folder}/${STAR}`, { recursive: true, some });
}

function remote(call: Invocation, recursive: boolean): void {
  const { operands, run } = call;
  for (const operand of operands) if (REMOTE.test(operand)) emitFetch(call, operand);
  const destination = operands.at(-1);
  if (!destination || operands.length < 2) return;
  const isRsync = run.program === "rsync";
  if (isRsync && call.has("-n", "--dry-run", "--list-only")) return;

  const into = operands.length > 2 || undefined;
  if (isRsync && !REMOTE.test(destination)) mirror(call, operands.slice(0, -1), destination);
  for (const operand of operands.slice(0, -1)) {
    const unread = REMOTE.test(operand);
    // Only its name says what a file on another machine is, so it gets a path that is nowhere on this one.
    if (unread) emitPath(call, "read", `/${ELLIPSIS}/${posix.basename(operand.replace(REMOTE, ""))}`);
    const removes = !unread && call.has("--remove-source-files");
    // With a trailing slash, rsync copies what is in the folder.
    const source = operand.replace(REMOTE, "/").replace(/\/$/, isRsync ? "/." : "");
    if (!REMOTE.test(destination))
      transfer(call, { sources: [source], destination, into, recursive, removes, unread });
    else if (!unread) emitPath(call, "read", source, { recursive });
  }
}

const dd: Handler = (call) => {
  const named = (key: string): string | undefined =>
    call.operands.findLast((arg) => arg.startsWith(key))?.slice(3);
  const [input, output] = [named("if="), named("of=")];
  if (input) emitPath(call, "read", input);
  const text = input ? contentOf(call, input) : call.stdin;
  if (output) emitPath(call, "write", output, isFetched(text) ? { text: FETCHED } : { truncates: true });
  return output ? "" : text;
};

const makeFolders: Handler = (call) => {
  for (const operand of call.operands) call.reading.folders.add(locate(call, operand));
};

/** A mode such as `-x` looks like an option, so the arguments are read here. */
const chmod: Handler = (call) => {
  const words = call.args.filter((arg) => !/^(--.*|-[RcfvhHLP]+)$/s.test(arg));
  const recursive = call.has("-R", "--recursive");
  // The same mode, however it is given, so that a rule can tell `+x` from `-x`.
  call.run.operands = words.map(shown);
  const files = words.slice(call.args.some((arg) => arg.startsWith("--reference=")) ? 0 : 1);
  for (const file of files) emitPath(call, "write", file, { recursive });
};

export const COPY_HANDLERS: Record<string, Handler> = {
  cp: (call) => local(call, { recursive: call.has("-r", "-R", "-a", "--recursive", "--archive") }),
  mv: (call) => local(call, { recursive: true, removes: true }),
  ln(call) {
    const isAlone = call.operands.length === 1 && !call.has("-t", "--target-directory");
    local(isAlone ? { ...call, operands: [...call.operands, "."] } : call, { unread: true });
  },
  install(call) {
    if (!call.has("-d", "--directory")) return local(call, {});
    for (const folder of call.operands) emitPath(call, "write", folder);
    return makeFolders(call);
  },
  ditto: (call) => local(call, { recursive: true }),
  scp: (call) => remote(call, call.has("-r")),
  rsync: (call) => remote(call, call.has("-r", "-a", "--recursive", "--archive")),
  dd,
  mkdir: makeFolders,
  chmod,
  chattr: chmod,
};
