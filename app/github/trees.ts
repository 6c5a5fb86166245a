import { ThymusError } from "../core/base/errors.ts";
import { LIMITS } from "../core/base/limits.ts";
import type { TreeFile } from "../core/records/files.ts";
import type { Api } from "./client.ts";
import { ask } from "./errors.ts";
import { shelfOf, type ObjectCache } from "./object-cache.ts";

export type FileEntry = Pick<TreeFile, "mode" | "oid" | "size">;

interface Entry {
  /** From the listed tree. */
  path: string;
  mode: TreeFile["mode"] | "folder";
  oid: string;
  size: number;
}

interface Listing {
  entries: Entry[];
  truncated: boolean;
}

/** Lists the files at or below `paths`, without their content. */
export type ListFiles = (commit: string, paths: readonly string[]) => Promise<Map<string, FileEntry>>;

const MODES: Record<string, Entry["mode"]> = {
  "040000": "folder",
  "40000": "folder",
  "100755": "executable",
  "120000": "symlink",
  "160000": "submodule",
};

export interface Trees {
  list: ListFiles;
  /** The paths of the files in which two commits differ. */
  differences(a: string, b: string): Promise<string[]>;
}

/**
 * Descends by tree id, so a folder that two commits share is fetched once, and `list` never lists the rest of a
 * large repository. The contents API is no substitute: it follows symlinks.
 */
export function openTrees({ octokit, name }: Api, cache: ObjectCache): Trees {
  const listings = shelfOf<Listing>(cache, name, "tree");

  function load(oid: string, depth: "shallow" | "deep"): Promise<Listing> {
    return listings.getOrLoad(`${oid} ${depth}`, async () => {
      const { data } = await ask(`list the tree ${oid}`, "contents: read", () =>
        octokit.rest.git.getTree({ ...name, tree_sha: oid, ...(depth === "deep" && { recursive: "1" }) }),
      );
      if (data.truncated) return { entries: [], truncated: true };
      const entries = data.tree.map(({ path, mode, sha, size }) => ({
        path,
        mode: MODES[mode] ?? "file",
        oid: sha,
        size: size ?? 0,
      }));
      return { entries, truncated: false };
    });
  }

  async function childrenOf(oid: string, folder: string): Promise<Entry[]> {
    const { entries, truncated } = await load(oid, "shallow");
    if (!truncated) return entries;
    throw new ThymusError(
      `GitHub lists only part of ${folder || "the root folder"}, so its files cannot all be checked.`,
      "Spread its entries over subfolders.",
    );
  }

  async function entryAt(root: string, path: string): Promise<Entry | undefined> {
    let entry: Entry | undefined = { path: "", mode: "folder", oid: root, size: 0 };
    const segments = path.split("/").filter(Boolean);
    for (const [depth, segment] of segments.entries()) {
      if (entry?.mode !== "folder") return undefined;
      const children = await childrenOf(entry.oid, segments.slice(0, depth).join("/"));
      entry = children.find((child) => child.path === segment);
    }
    return entry;
  }

  async function collect(entry: Entry, path: string, files: Map<string, FileEntry>): Promise<void> {
    if (entry.mode !== "folder") {
      files.set(path, { mode: entry.mode, oid: entry.oid, size: entry.size });
      if (files.size <= LIMITS.files) return;
      throw new ThymusError(
        `More than ${LIMITS.files} files are governed.`,
        "Remove old traces or corpus files.",
      );
    }
    const deep = await load(entry.oid, "deep");
    const below = deep.truncated
      ? await childrenOf(entry.oid, path)
      : deep.entries.filter(({ mode }) => mode !== "folder");
    for (const child of below) await collect(child, path ? `${path}/${child.path}` : child.path, files);
  }

  /** One request a side, unless GitHub cuts a listing short. Only the folders that differ are then opened. */
  async function differences(sides: (string | undefined)[], folder: string): Promise<string[]> {
    const whole = await Promise.all(sides.flatMap((oid) => (oid === undefined ? [] : load(oid, "deep"))));
    const isCut = whole.some(({ truncated }) => truncated);
    const [left, right] = await Promise.all(
      sides.map(async (oid) => {
        if (oid === undefined) return undefined;
        const entries = isCut ? await childrenOf(oid, folder) : (await load(oid, "deep")).entries;
        return new Map(entries.map((entry) => [entry.path, entry]));
      }),
    );
    const found: string[][] = [];
    for (const path of new Set([...(left?.keys() ?? []), ...(right?.keys() ?? [])])) {
      const [was, now] = [left?.get(path), right?.get(path)];
      if (was?.oid === now?.oid && was?.mode === now?.mode) continue;
      if ([was, now].some((each) => each && each.mode !== "folder")) found.push([folder + path]);
      const folders = [was, now].map((each) => (each?.mode === "folder" ? each.oid : undefined));
      if (isCut && folders.some(Boolean)) found.push(await differences(folders, `${folder}${path}/`));
    }
    return found.flat();
  }

  const list: ListFiles = async (root, paths) => {
    const files = new Map<string, FileEntry>();
    for (const path of paths) {
      const entry = await entryAt(root, path);
      if (entry) await collect(entry, path.replace(/\/$/, ""), files);
    }
    return files;
  };

  return { list, differences: (a, b) => differences([a, b], "") };
}
