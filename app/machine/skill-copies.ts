/** The skills that this machine has been given, as the hook needs to know them. */
import { lstatSync, readFileSync, type Stats } from "node:fs";
import path from "node:path";
import type { AgentName } from "../agents/hook-event.ts";
import { unlessMissing } from "../core/base/errors.ts";
import type { Instant } from "../core/base/time.ts";
import type { CompiledSkill } from "../core/skills/reach.ts";
import type { Clone } from "./clone.ts";
import { listFolder, loadStored, saveStored, type Stored } from "./private-files.ts";
import { fileKey } from "./state.ts";

/** One skill's folder, where agents load it. */
export interface SkillCopy {
  /** Its real path. */
  folder: string;
  /** The checkout that it is in. */
  root: string;
  agents: AgentName[];
  key: string;
  fingerprint: string;
  /** What installing the skill's dependencies adds to the folder, by path from it. The fingerprint leaves it out. */
  installs?: string[];
}

export interface Delivery extends Stored {
  /** This machine's id, which decides its cohorts. */
  machine: string;
  /** Every merged skill, delivered or not. */
  skills: CompiledSkill[];
  roots: string[];
  copies: SkillCopy[];
  /** Why a skill that is due is not there. */
  problems: string[];
  /** Copies that were found changed lately, and where each was put aside. */
  altered: { folder: string; time: Instant; kept: string }[];
}

export interface CopiedFile {
  /** From the skill's folder. */
  name: string;
  executable: boolean;
  bytes: Uint8Array;
}

/** Left by running a skill's scripts, or by looking at its folder. */
const LITTER = /(^|\/)(__pycache__|\.DS_Store)(\/|$)/;

const deliveryFile = (clone: Clone): string => path.join(clone.folder, "skills.json");

/** Loads the record of delivered skills. Returns undefined where no skill was ever merged. */
export function loadDelivery(clone: Clone): Delivery | undefined {
  return loadStored<Delivery>(deliveryFile(clone));
}

export function saveDelivery(clone: Clone, delivery: Omit<Delivery, "format">): void {
  saveStored<Delivery>(deliveryFile(clone), delivery);
}

/** Hashes a skill's files cheaply, for the hook. It is no defence against someone who can write the state folder. */
export function fingerprintOf(files: readonly CopiedFile[]): string {
  const lines = files
    .filter(({ name }) => !LITTER.test(name))
    .map(({ name, executable, bytes }) =>
      JSON.stringify([name.normalize("NFC"), executable, fileKey(Buffer.from(bytes).toString("latin1"))]),
    );
  return fileKey(lines.sort().join("\n"));
}

export function entryAt(file: string): Stats | undefined {
  return unlessMissing(() => lstatSync(file));
}

/** A link or a device counts as an empty file, and is never opened. */
function filesIn(folder: string, installs: readonly string[], name = ""): CopiedFile[] {
  const file = path.join(folder, name);
  const stats = entryAt(file);
  if (!stats || LITTER.test(name) || installs.includes(name)) return [];
  if (stats.isDirectory())
    return listFolder(file).flatMap((child) => filesIn(folder, installs, path.posix.join(name, child)));
  const bytes = stats.isFile() ? readFileSync(file) : new Uint8Array();
  return [{ name, executable: (stats.mode & 0o100) !== 0, bytes }];
}

export function fingerprintAt(folder: string, installs: readonly string[] = []): string {
  return fingerprintOf(filesIn(folder, installs));
}

export function isIntact({ folder, fingerprint, installs }: SkillCopy): boolean {
  return fingerprintAt(folder, installs) === fingerprint;
}
