/** Edits agents' settings, and remembers what each file held so that `uninstall` can put it back byte for byte. */
import { isUtf8 } from "node:buffer";
import { rmSync } from "node:fs";
import path from "node:path";
import type { AgentName } from "../agents/hook-event.ts";
import { AGENTS } from "../agents/agents.ts";
import { planUnwiring, planWiring, type SettingsFile } from "../agents/settings.ts";
import { ThymusError } from "../core/base/errors.ts";
import { changeUserFile } from "../disk/user-file.ts";
import { loadStored, readText, saveStored, type Stored } from "./private-files.ts";
import { fileKey, homeOf } from "./state.ts";

export interface SettingsChange {
  file: SettingsFile;
  /** Undefined removes the file. */
  after: string | undefined;
}

interface Original extends Stored {
  /** Absent when thymus made the file. */
  text?: string;
  /** What thymus last wrote. If the file holds anything else, someone has edited it since. */
  wired: string;
}

const originalFile = (state: string, file: SettingsFile): string =>
  path.join(state, "settings", `${fileKey(file.path)}.json`);

export function loadUserSettings(agent: AgentName, env: NodeJS.ProcessEnv): SettingsFile {
  const file = path.resolve(AGENTS[agent].folder(homeOf(env), env), AGENTS[agent].userFile);
  return { agent, level: "user", path: file, text: readText(file) };
}

export function loadProjectSettings(agent: AgentName, root: string): SettingsFile {
  const file = path.join(root, AGENTS[agent].projectFile);
  return { agent, level: "project", path: file, text: readText(file) };
}

/** Returns the file's text as it would be had thymus never touched it. */
export function withoutWiring(state: string, file: SettingsFile): string | undefined {
  const original = loadStored<Original>(originalFile(state, file));
  return original && original.wired === file.text ? original.text : planUnwiring(file);
}

/** Wires the file as it is by now: its owner, or the agent, may have saved it since it was loaded. */
export function applyWiring(state: string, loaded: SettingsFile): void {
  changeSettings(loaded, (file) => {
    const wired = planWiring(file, state);
    if (wired !== file.text)
      saveStored<Original>(originalFile(state, file), { text: withoutWiring(state, file), wired });
    return wired;
  });
}

export function applyUnwiring(state: string, loaded: SettingsFile): void {
  changeSettings(loaded, (file) => withoutWiring(state, file));
  rmSync(originalFile(state, loaded), { force: true });
}

/** A user's settings may come to hold keys, so a new file of them is private. */
export function changeSettings(file: SettingsFile, change: (now: SettingsFile) => string | undefined): void {
  const fromBytes = (bytes: Buffer | undefined): string | undefined => {
    if (!bytes || isUtf8(bytes)) return change({ ...file, text: bytes?.toString() });
    throw new ThymusError(
      `${file.path} is not UTF-8.`,
      "Save it as UTF-8 and try again. It was left as it is.",
    );
  };
  changeUserFile(file.path, fromBytes, { mode: file.level === "user" ? 0o600 : 0o644 });
}
