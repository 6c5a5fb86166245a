/** Writes and removes skills' folders in a checkout, and only those that thymus put there. */
import { randomUUID } from "node:crypto";
import { cpSync, mkdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { AGENTS } from "../agents/agents.ts";
import { AGENT_NAMES } from "../agents/hook-event.ts";
import { unique } from "../core/base/collections.ts";
import { decodeText } from "../core/base/text.ts";
import type { Instant } from "../core/base/time.ts";
import { isSkillContent } from "../core/records/content-hash.ts";
import type { TreeFile } from "../core/records/files.ts";
import type { SkillControl } from "../core/records/snapshot.ts";
import { SKILL_FILE } from "../core/skills/folder.ts";
import { git } from "../git/run.ts";
import { realPathOf, worktreesOf } from "./checkout.ts";
import type { Clone } from "./clone.ts";
import { ensureFolder, listFolder, loadStored, readText, saveStored, type Stored } from "./private-files.ts";
import { type CopiedFile, entryAt, fingerprintAt } from "./skill-copies.ts";

const MARK_FILE = ".gitignore";

/** It hides the folder from Git whatever the repository ignores. A person's renamed copy has the wrong name in it. */
function markFor(id: string): string {
  return `# thymus installed ${id} here and undoes changes to it. Its source is in .thymus/skills/.\n*\n`;
}

export function ensureMachineId(state: string): string {
  const file = path.join(state, "machine.json");
  const known = loadStored<Stored & { id: string }>(file)?.id;
  if (known !== undefined) return known;
  const id = randomUUID();
  saveStored<Stored & { id: string }>(file, { id });
  return id;
}

export function checkoutsOf({ root, gitDir }: Clone): string[] {
  const roots = [root, ...worktreesOf(gitDir)].filter((each) => entryAt(path.join(each, ".git")));
  return [...new Set(roots.map(realPathOf))];
}

export function filesToCopy({ id, files }: SkillControl): CopiedFile[] {
  const content = [...files]
    .filter(([name]) => isSkillContent(name) && name !== MARK_FILE)
    .map(([name, file]) => ({ name, executable: file.mode === "executable", bytes: loadable(name, file) }));
  return [{ name: MARK_FILE, executable: false, bytes: Buffer.from(markFor(id)) }, ...content];
}

/** Some agents drop a SKILL.md that has a byte-order mark or is in UTF-16. The hash is of its text either way. */
function loadable(name: string, file: TreeFile): Uint8Array {
  const text = name === SKILL_FILE ? decodeText(file.read()) : undefined;
  return text === undefined ? file.read() : Buffer.from(text);
}

/** For each file that lists dependencies, what installing them puts beside it. */
const INSTALLED_BESIDE = new Map([
  ["package.json", ["node_modules", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"]],
  ["pyproject.toml", [".venv", "venv", "uv.lock", "poetry.lock"]],
  ["requirements.txt", [".venv", "venv"]],
]);

/** Lists what installing a skill's dependencies may add to its folder. Nothing that the skill ships is among it. */
export function installsOf(files: readonly CopiedFile[]): string[] {
  const beside = files.flatMap(({ name }) =>
    (INSTALLED_BESIDE.get(path.posix.basename(name)) ?? []).map((each) => path.posix.join(name, "..", each)),
  );
  return unique(beside).filter((each) => !files.some(({ name }) => `${name}/`.startsWith(`${each}/`)));
}

function skillFoldersIn(root: string): string[] {
  return unique(AGENT_NAMES.map((agent) => AGENTS[agent].skillFolder))
    .map((name) => realPathOf(path.join(root, name)))
    .filter((parent) => parent.startsWith(root + path.sep))
    .flatMap((parent) => listFolder(parent).map((id) => path.join(parent, id)));
}

/** Where a folder is while it is made or taken apart, so that no half of one is ever under its own name. */
const draftOf = (folder: string, stage = ""): string =>
  path.join(path.dirname(folder), `.${path.basename(folder)}${stage}.thymus`);

/** Removes what an interrupted delivery left. */
export function removeDrafts(root: string): void {
  for (const folder of skillFoldersIn(root)) {
    if (!/^\..+\.thymus$/.test(path.basename(folder))) continue;
    rmSync(folder, { recursive: true, force: true });
    removeEmptyParents(root, folder);
  }
}

function discard(folder: string): void {
  const old = draftOf(folder, ".old");
  rmSync(old, { recursive: true, force: true });
  if (entryAt(folder)) renameSync(folder, old);
  rmSync(old, { recursive: true, force: true });
}

/** Lists the skill folders that thymus wrote. They are known by their mark, so losing the state folder strands none. */
export function markedFolders(root: string): string[] {
  return skillFoldersIn(root)
    .filter((folder) => entryAt(folder)?.isDirectory() && entryAt(path.join(folder, MARK_FILE))?.isFile())
    .filter((folder) => readText(path.join(folder, MARK_FILE)) === markFor(path.basename(folder)));
}

/** Tells whether Git tracks a file in the folder. A branch's files overwrite ignored ones, and are the repository's. */
export async function isTracked(root: string, folder: string): Promise<boolean> {
  return (await git(root, ["--literal-pathspecs", "ls-files", "--", path.relative(root, folder)])) !== "";
}

/** Replaces a skill's folder. An agent that looks meanwhile finds the old folder, none, or the whole new one. */
export function writeCopy(folder: string, files: readonly CopiedFile[]): void {
  const draft = draftOf(folder);
  try {
    rmSync(draft, { recursive: true, force: true });
    for (const { name, executable, bytes } of files) {
      mkdirSync(path.dirname(path.join(draft, name)), { recursive: true });
      writeFileSync(path.join(draft, name), bytes, { mode: executable ? 0o755 : 0o644, flush: true });
    }
    discard(folder);
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

export function removeCopy(root: string, folder: string): void {
  discard(folder);
  removeEmptyParents(root, folder);
}

/** Removes the folders above a path, up to the root, for as long as they are empty. */
export function removeEmptyParents(root: string, folder: string): void {
  for (let parent = path.dirname(folder); parent.startsWith(root + path.sep); parent = path.dirname(parent)) {
    if (!entryAt(parent) || listFolder(parent).length > 0) return;
    rmdirSync(parent);
  }
}

export const alteredFolder = (clone: Clone): string => path.join(clone.folder, "altered-skills");

/** Copies an altered folder aside, and returns where. The change may be a person's work, or what an inquiry needs. */
export function putAside(clone: Clone, folder: string, now: Instant): string {
  const agent = path.basename(path.resolve(folder, "../..")).replace(/^\./, "");
  const kept = path.join(alteredFolder(clone), `${path.basename(folder)}-${agent}-${now}`);
  cpSync(folder, kept, { recursive: true, verbatimSymlinks: true });
  return kept;
}

/** Copies an altered folder to where nothing removes it, and returns where. The same content has the same place. */
export function keepForGood(state: string, folder: string): string {
  const kept = path.join(state, "kept-skills", `${path.basename(folder)}-${fingerprintAt(folder)}`);
  if (entryAt(kept)) return kept;
  ensureFolder(path.dirname(kept));
  rmSync(draftOf(kept), { recursive: true, force: true });
  cpSync(folder, draftOf(kept), { recursive: true, verbatimSymlinks: true });
  renameSync(draftOf(kept), kept);
  return kept;
}
