import type { Files, TreeFile } from "../core/records/files.ts";
import { blobReader } from "./blobs.ts";
import { modeOf } from "./modes.ts";
import type { Repository } from "./repository.ts";
import { git, type GitPlace, tryGit } from "./run.ts";
import { loadTreeChanges, type TreeEntry } from "./tree-changes.ts";

/** Opens a working tree, or a bare repository. */
export function openRepository(dir: GitPlace): Repository {
  const readBlob = blobReader(dir);
  // An unchanged file is one object in every tree, so that it is parsed once.
  const seen = new Map<string, TreeFile>();
  const resolve = (ref: string): Promise<string | undefined> =>
    tryGit(dir, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);

  /** Reading one of them also fetches those that follow. */
  const filesOf = (listing: readonly TreeEntry[]): TreeFile[] =>
    listing.map(({ path, mode, oid, size }, index) => {
      const key = `${mode} ${oid} ${path}`;
      const read = (): Uint8Array => (mode === "submodule" ? new Uint8Array() : readBlob(listing, index));
      const file = seen.get(key) ?? { mode, oid, size, read };
      seen.set(key, file);
      return file;
    });

  async function readFiles(commit: string, paths: readonly string[]): Promise<Files> {
    const output = await git(dir, ["ls-tree", "-r", "-z", "--long", "--full-tree", commit, "--", ...paths]);
    const listing = output.split("\0").filter(Boolean).map(parseTreeEntry);
    const files = filesOf(listing);
    return new Map(listing.map(({ path }, index) => [path, files[index] as TreeFile]));
  }

  const mergeBases: Repository["mergeBases"] = async (a, b) =>
    (await tryGit(dir, ["merge-base", "--all", a, b]))?.split("\n") ?? [];

  return {
    resolve,
    readFiles,

    async readSeries(commits, paths) {
      if (commits[0] === undefined) return [];
      const series = [await readFiles(commits[0], paths)];
      const changes = await loadTreeChanges(dir, commits, paths);
      const files = filesOf(changes.flatMap(({ written }) => written)).values();
      for (const { removed, written } of changes) {
        const tree = new Map(series.at(-1));
        for (const path of removed) tree.delete(path);
        for (const { path } of written) tree.set(path, files.next().value as TreeFile);
        series.push(tree);
      }
      return series;
    },

    mergeBase: (a, b) => tryGit(dir, ["merge-base", a, b]),
    mergeBases,

    async changedPaths(base, head) {
      const command = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none"];
      const lists = await Promise.all(
        (await mergeBases(base, head)).map((each) => git(dir, [...command, each, head])),
      );
      return lists.flatMap((list) => list.split("\0").filter(Boolean));
    },

    async log(commit, path, { since = -Infinity, limit } = {}) {
      const most = limit === undefined ? [] : [`--max-count=${limit}`];
      const format = "--format=%H%x09%ct%x09%at%x09%P%x09%s";
      const output = await git(dir, ["rev-list", "--first-parent", format, ...most, commit, "--", path]);
      // Before Git 2.33 there is no way to leave out the line that heads each commit.
      const lines = output.split("\n").filter((line) => line.includes("\t"));
      return lines
        .map((line) => {
          const [sha = "", seconds, written, parents = "", ...subject] = line.split("\t");
          const rebased = Number(written) < Number(seconds);
          return {
            sha,
            time: Number(seconds) * 1000,
            subject: subject.join("\t"),
            rebased,
            merges: parents.includes(" "),
          };
        })
        .filter(({ time }) => time >= since);
    },

    async lastChange(commit, path, until) {
      const before = `--min-age=${Math.floor(until / 1000)}`;
      return (await git(dir, ["rev-list", "--max-count=1", before, commit, "--", path])) || undefined;
    },

    firstParent: (commit) => resolve(`${commit}^`),

    async isCutOff(commit) {
      const [header = ""] = (await git(dir, ["cat-file", "commit", commit])).split("\n\n");
      return /^parent /m.test(header) && (await resolve(`${commit}^`)) === undefined;
    },
  };
}

function parseTreeEntry(entry: string): TreeEntry {
  const tab = entry.indexOf("\t");
  const [mode = "", , oid = "", size] = entry.slice(0, tab).split(/ +/);
  return { path: entry.slice(tab + 1), mode: modeOf(mode), oid, size: Number(size) || 0 };
}
