/** Puts a frozen repository, evidence branch and state folder on a throwaway machine. */
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { fileKey } from "../../app/machine/state.ts";
import type { Sandbox } from "../support/sandbox.ts";

/** The text of each file below a folder, by its path from there. */
export function textsIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, readFileSync(path.join(folder, name), "utf8")]));
}

export function restore(box: Sandbox, fixture: string, now: string) {
  // The answers name commits.
  box.env.GIT_DEFAULT_HASH = "sha1";
  mkdirSync(box.repo);
  box.git("init", "--quiet");
  restoreBranches(box, fixture);
  box.setTime(now);
  restoreState(box, fixture, new Date(now));
}

function restoreBranches(box: Sandbox, fixture: string) {
  const history = JSON.parse(readFileSync(path.join(fixture, "history.json"), "utf8"));
  for (const { time, subject, folder, removed = [] } of history) {
    if (folder) cpSync(path.join(fixture, "history", folder), box.repo, { recursive: true });
    box.setTime(time);
    box.commit(subject, Object.fromEntries(removed.map((file) => [file, null])));
  }
  box.git("switch", "--orphan", "thymus/evidence");
  box.commit("Add counts", textsIn(path.join(fixture, "evidence")));
  box.git("switch", "main");
  box.git("clone", "--bare", ".", "../remote.git");
  box.git("branch", "--delete", "--force", "thymus/evidence");
  box.git("remote", "add", "origin", path.join(box.root, "remote.git"));
  box.git("fetch", "origin");
}

/** Less what a release builds for itself: the hook's bundles, the mirror and the compiled copy. */
function restoreState(box: Sandbox, fixture: string, now: Date) {
  const settings = path.join(box.home, ".claude/settings.json");
  const here = (text: string) => text.replaceAll("{sandbox}", box.root);
  for (const [name, text] of Object.entries(textsIn(path.join(fixture, "state")))) {
    const key = fileKey(name.startsWith("settings/") ? settings : path.join(box.repo, ".git"));
    const file = path.join(box.home, ".local/state/thymus", name.replace("KEY", key));
    box.write({ [file]: here(text) });
    // Pruning goes by a file's time.
    utimesSync(file, now, now);
  }
  box.write({ [settings]: here(readFileSync(path.join(fixture, "inputs/wired-settings.json"), "utf8")) });
  cpSync(path.join(fixture, "inputs/session.jsonl"), path.join(box.repo, "session.jsonl"));
}
