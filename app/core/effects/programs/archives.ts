import { unique } from "../../base/collections.ts";
import { contentOf, emitPath, isStdin, locate } from "../emit.ts";
import { ELLIPSIS, derivedFrom, shown } from "../marks.ts";
import { parseArguments } from "./arguments.ts";
import type { Handler, Invocation } from "./invocation.ts";

function unpackInto(call: Invocation, folder: string): void {
  emitPath(call, "write", `${folder}/${ELLIPSIS}`);
}

/** `tar czf a.tgz src` bundles its options without a dash, and their values follow in order. */
function withDashes([first = "", ...rest]: string[]): string[] {
  if (!/^[A-Za-z]{1,20}$/.test(first)) return [first, ...rest];
  const options = [...first].flatMap((letter) => [
    `-${letter}`,
    ...("fCTXbI".includes(letter) ? rest.splice(0, 1) : []),
  ]);
  return [...options, ...rest];
}

const tar: Handler = (call) => {
  const { flags, values, operands } = parseArguments("tar", withDashes(call.args));
  const has = (...names: string[]): boolean => names.some((name) => flags.has(name));
  const given = (...names: string[]): typeof values => values.filter(({ option }) => names.includes(option));
  call.run.flags = unique([...call.run.flags, ...[...flags].map(shown)]);
  const archive = given("-f", "--file").at(-1)?.value ?? "-";
  // Each -C applies to the operands after it.
  const folders = given("-C", "--directory");
  const folderAt = (position: number): string =>
    folders.reduce(
      (cwd, { value, after }) => (after <= position ? locate({ ...call, cwd }, value) : cwd),
      call.cwd,
    );

  if (has("-c", "--create", "-r", "--append", "-u", "--update")) {
    operands.forEach((operand, position) => {
      call.reading.spend(folders.length);
      const origin = { ...call, cwd: folderAt(position) };
      emitPath(origin, "read", operand, { recursive: true });
      if (has("--remove-files")) emitPath(origin, "delete", operand, { recursive: true });
    });
    if (!isStdin(archive)) emitPath(call, "write", archive);
    return;
  }
  if (!isStdin(archive)) emitPath(call, "read", archive);
  if (has("-O", "--to-stdout")) return derivedFrom(call.stdin, contentOf(call, archive));
  if (has("-x", "--extract", "--get")) unpackInto(call, folderAt(operands.length));
  return undefined;
};

const zip: Handler = (call) => {
  const end = call.args.findIndex((arg) => /^(-x|-i|--exclude|--include)$/.test(arg));
  const [archive, ...files] = parseArguments(
    "zip",
    end === -1 ? call.args : call.args.slice(0, end),
  ).operands;
  const recursive = call.has("-r", "--recurse-paths");
  if (!call.has("-d", "--delete")) for (const file of files) emitPath(call, "read", file, { recursive });
  if (archive && !isStdin(archive)) emitPath(call, "write", archive);
};

const unzip: Handler = (call) => {
  const [archive] = call.operands;
  if (!archive) return;
  emitPath(call, "read", archive);
  if (!call.has("-l", "-t", "-p", "-v", "-Z", "-c", "-z")) unpackInto(call, call.values("-d").at(-1) ?? ".");
};

const sevenZip: Handler = (call) => {
  const [action = "", archive = "", ...files] = call.operands;
  const packs = /^[au]$/.test(action);
  emitPath(call, packs ? "write" : "read", archive);
  if (packs) for (const file of files) emitPath(call, "read", file, { recursive: true });
  if (/^[xe]$/.test(action)) unpackInto(call, call.args.find((arg) => arg.startsWith("-o"))?.slice(2) || ".");
};

/** Compressors replace each file by another beside it. */
function compressor(suffix: string, unpacks: boolean): Handler {
  return (call) => {
    if (call.has("-c", "--stdout", "-l", "--list", "-t", "--test", "-o")) return;
    const keeps = call.has("-k", "--keep") || (suffix === ".zst" && !call.has("--rm"));
    for (const file of call.operands.filter((operand) => !isStdin(operand))) {
      const result = unpacks || call.has("-d", "--decompress") ? file.replace(/\.\w+$/, "") : file + suffix;
      emitPath(call, "write", result, { text: contentOf(call, file) });
      if (!keeps) emitPath(call, "delete", file, { movedTo: result });
    }
  };
}

export const ARCHIVE_HANDLERS: Record<string, Handler> = {
  tar,
  zip,
  unzip,
  "7z": sevenZip,
  "7za": sevenZip,
  "7zz": sevenZip,
  gzip: compressor(".gz", false),
  gunzip: compressor(".gz", true),
  bzip2: compressor(".bz2", false),
  bunzip2: compressor(".bz2", true),
  xz: compressor(".xz", false),
  unxz: compressor(".xz", true),
  zstd: compressor(".zst", false),
  unzstd: compressor(".zst", true),
};
