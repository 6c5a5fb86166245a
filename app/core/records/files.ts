import { blobId } from "../base/digest.ts";

export const ROOT = ".thymus";

export interface TreeFile {
  mode: "file" | "executable" | "symlink" | "submodule";
  /** Git's id for the content: equal ids mean equal bytes. */
  readonly oid: string;
  size: number;
  /** May load on demand and keep nothing, so that a large corpus need not fit in memory. */
  read(): Uint8Array;
}

/** Files by their path from the repository's root. */
export type Files = ReadonlyMap<string, TreeFile>;

/** New content by path; null deletes. Plain data, and safe to apply twice. */
export type Edits = ReadonlyMap<string, string | Uint8Array | TreeFile | null>;

/** What one commit did: new files by path, and null for those that it removed. */
export type FileEdits = ReadonlyMap<string, TreeFile | null>;

export function fileOf(content: string | Uint8Array, mode: TreeFile["mode"] = "file"): TreeFile {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return { mode, oid: blobId(bytes), size: bytes.length, read: () => bytes };
}

export function withEdits(files: Files, edits: Edits): Files {
  const edited = new Map(files);
  for (const [path, edit] of edits) {
    if (edit === null) edited.delete(path);
    else if (typeof edit === "string" || edit instanceof Uint8Array) {
      edited.set(path, fileOf(edit, files.get(path)?.mode === "executable" ? "executable" : "file"));
    } else edited.set(path, edit);
  }
  return edited;
}

export function sameFile(a: TreeFile | undefined, b: TreeFile | undefined): boolean {
  return a === b || (a?.mode === b?.mode && a?.oid === b?.oid);
}

/** Lists added, removed and modified paths, sorted. A rename shows as both of its ends. */
export function changedPaths(before: Files, after: Files): string[] {
  const paths = new Set([...before.keys(), ...after.keys()]);
  return [...paths].filter((path) => !sameFile(before.get(path), after.get(path))).sort();
}
