/** Puts a save back. A person asks for this, so Git runs with their settings, filters included. */
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { unique } from "../../core/base/collections.ts";
import { ThymusError, unlessRefused } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { git, tryGit } from "../../git/run.ts";
import { newBudget } from "../budget.ts";
import { cloneAt } from "../clone.ts";
import { guardedGit } from "../guarded-git.ts";
import { removeEmptyParents } from "../skill-folders.ts";
import { CheckoutGit } from "./checkout-git.ts";
import { makeSave } from "./make-save.ts";
import { type BranchStep, planBranches, restoreRefs, reviveWorktree } from "./restore-refs.ts";
import { markRestored } from "./restored.ts";
import { COPIES, folderOfSave, PACK, type Save, type SavedFile } from "./saves.ts";
import { obstacleTo, surveyPaths } from "./survey-files.ts";
import { surveyLostCommits } from "./survey-history.ts";

export interface Restored {
  /** What the restoring overwrote. */
  overwritten?: Save;
  branches: BranchStep[];
  /** The repository is gone, so only plain files came back. */
  filesOnly: boolean;
  /** Another commit is checked out than the one that the files were changes to. */
  headMoved: boolean;
}

const BUDGET_MS = 10 * 60_000;
const fields = (output: string): string[] => output.split("\0").filter(Boolean);
const ended = (items: readonly string[]): string => items.map((item) => `${item}\0`).join("");

/** The files of a commit, among some paths, as the index would hold them. A path that it lacks is absent. */
async function entriesIn(root: string, commit: string, paths: readonly string[]): Promise<SavedFile[]> {
  if (paths.length === 0) return [];
  const tree = new Map(
    fields(await git(root, ["ls-tree", "-r", "-z", commit])).map((entry) => {
      const [mode, , id] = entry.split(/[ \t]/, 3);
      return [entry.slice(entry.indexOf("\t") + 1), `${mode} ${id} 0`];
    }),
  );
  return paths.map((file) => ({
    path: file,
    type: tree.has(file) ? "file" : "absent",
    index: [tree.get(file) ?? []].flat(),
  }));
}

/** The files that come back from a commit, and not from a copy. */
async function committedFiles(save: Save, steps: BranchStep[]): Promise<SavedFile[]> {
  if (save.head === undefined) return [];
  const moved = steps.some(({ checkedOut }) => checkedOut)
    ? fields(
        await git(save.root, [
          "diff-tree",
          "-r",
          "-z",
          "--name-only",
          "--ignore-submodules",
          "HEAD",
          save.head,
        ]),
      )
    : [];
  const copied = new Set(
    save.files.filter(({ index }) => index || moved.length === 0).map((file) => file.path),
  );
  return entriesIn(
    save.root,
    save.head,
    unique([...moved, ...save.committed]).filter((file) => !copied.has(file)),
  );
}

/** What must go before the files can be written, or be absent. */
function obstaclesTo(checkout: CheckoutGit, files: readonly SavedFile[]): string[] {
  return unique(
    files.flatMap(({ path: file, type }) => {
      const found = obstacleTo(checkout, file);
      return type === "absent"
        ? found.filter((each) => each === file && !checkout.stats(each)?.isDirectory())
        : found;
    }),
  );
}

function saveFirst(
  state: string,
  save: Save,
  checkout: CheckoutGit,
  paths: string[],
  steps: BranchStep[],
  now: Instant,
): Save | undefined {
  const moved = steps.filter(({ action }) => action === "moved");
  const stakes = [
    surveyPaths(checkout, paths, { withIndex: true }),
    ...moved.map(({ name, id }) =>
      surveyLostCommits(
        checkout,
        { of: "commits", branch: name, to: id },
        { going: [`refs/heads/${name}`], mainlines: () => [] },
      ),
    ),
  ];
  const saving = makeSave({ state, gitDir: save.gitDir }, checkout, stakes, {
    time: now,
    cause: () => `thymus undo ${save.id}`,
  });
  const [unsaved] = saving.unsaved;
  if (!unsaved) return saving.save;
  throw new ThymusError(
    `Nothing was restored: ${unsaved[0]} would be overwritten, and cannot be saved first (${unsaved[1]}).`,
    "Move it out of the way, then run the command again.",
  );
}

function writeCopies({ root, files, folders }: Save, copies: string, checkout: CheckoutGit): void {
  for (const { path: file, type, mode, target = "" } of files.filter((each) => each.type !== "absent")) {
    const absolute = path.join(root, file);
    mkdirSync(path.dirname(absolute), { recursive: true });
    rmSync(absolute, { force: true });
    if (type === "link") symlinkSync(target, absolute);
    else {
      copyFileSync(path.join(copies, file), absolute);
      chmodSync(absolute, mode ?? 0o644);
    }
  }
  const free = folders.filter(({ path: folder }) =>
    obstacleTo(checkout, folder).every((each) => checkout.stats(each)?.isDirectory()),
  );
  for (const folder of free) mkdirSync(path.join(root, folder.path), { recursive: true });
  for (const folder of free.toReversed()) chmodSync(path.join(root, folder.path), folder.mode);
}

async function writeIndex(root: string, files: readonly SavedFile[], idLength: number): Promise<void> {
  const indexed = files.filter(({ index, intended, type }) => index && !(intended && type === "absent"));
  const removals = indexed.map((file) => `0 ${"0".repeat(idLength)} 0\t${file.path}`);
  const entries = indexed.flatMap((file) => (file.index ?? []).map((entry) => `${entry}\t${file.path}`));
  if (indexed.length > 0)
    await git(root, ["update-index", "-z", "--index-info"], { input: ended([...removals, ...entries]) });
}

/** Restores a save, having saved what that overwrites. The save stays, so an interrupted restore can be repeated. */
export async function restoreSave(state: string, save: Save, now: Instant): Promise<Restored> {
  const { root, gitDir } = save;
  const folder = folderOfSave(state, save.id);
  const copies = path.join(folder, COPIES);
  const missing = save.files.find(
    (file) => file.type === "file" && !existsSync(path.join(copies, file.path)),
  );
  if (missing)
    throw new ThymusError(
      `${save.id} is damaged: it lacks ${missing.path}.`,
      `What is left is in ${copies}.`,
    );

  const budget = newBudget(BUDGET_MS);
  const clone = cloneAt(state, save);
  const checkout = new CheckoutGit(clone, root, guardedGit(clone, budget), budget);
  if (!existsSync(gitDir)) return restoreFilesOnly(save, copies, checkout);
  const pack = path.join(folder, PACK);
  if (existsSync(pack))
    await git(gitDir, ["--git-dir=.", "unpack-objects", "-q"], { input: readFileSync(pack) });
  await reviveWorktree(save);

  const branches = await planBranches(save);
  const committed = await committedFiles(save, branches);
  const files = [...committed, ...save.files];
  const obstacles = obstaclesTo(checkout, files);
  const staged = files.filter(({ index }) => index !== undefined).map((file) => file.path);
  const present = (file: string): boolean => obstacleTo(checkout, file).length === 0;
  const overwritten = saveFirst(
    state,
    save,
    checkout,
    unique([...obstacles, ...staged.filter(present)]),
    branches,
    now,
  );

  // A full disk must not keep a person from their work.
  unlessRefused(() =>
    markRestored(
      clone,
      root,
      save.files.map((file) => file.path),
    ),
  );
  // The index is the one thing that another program may hold locked, so it goes first.
  await writeIndex(root, files, (await git(root, ["hash-object", "--stdin"], { input: "" })).length);
  await restoreRefs(save, branches);
  for (const obstacle of obstacles) rmSync(path.join(root, obstacle), { recursive: true, force: true });
  for (const file of files)
    if (file.type === "absent" && obstacles.includes(file.path))
      removeEmptyParents(root, path.join(root, file.path));
  const fromIndex = committed.filter(({ type }) => type !== "absent").map((file) => file.path);
  if (fromIndex.length > 0)
    await git(root, ["checkout-index", "--force", "-u", "-z", "--stdin"], { input: ended(fromIndex) });
  writeCopies(save, copies, checkout);
  const intended = save.files
    .filter((file) => file.intended && file.type !== "absent")
    .map((file) => file.path);
  if (intended.length > 0)
    await git(root, ["add", "--force", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul"], {
      input: ended(intended),
    });

  const head = await tryGit(root, ["rev-parse", "--verify", "--quiet", "HEAD"]);
  return {
    overwritten,
    branches,
    filesOnly: false,
    headMoved: save.files.length > 0 && save.head !== undefined && head !== save.head,
  };
}

/** Without Git nothing tells which of the files that are there now hold work, so none is overwritten. */
function restoreFilesOnly(save: Save, copies: string, checkout: CheckoutGit): Restored {
  const [obstacle] = obstaclesTo(
    checkout,
    save.files.filter(({ type }) => type !== "absent"),
  );
  if (obstacle !== undefined) {
    throw new ThymusError(
      `Nothing was restored: ${save.root} is no longer a repository, and ${obstacle} is in the way.`,
      `Copy what you need from ${copies}.`,
    );
  }
  writeCopies(save, copies, checkout);
  return { branches: [], filesOnly: true, headMoved: false };
}
