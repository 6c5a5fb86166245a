import { Option } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import { checkoutsAround } from "../../machine/checkout.ts";
import { findClone } from "../../machine/clone.ts";
import { followClone } from "../../machine/follow-clone.ts";
import { stateFolder } from "../../machine/state.ts";
import { type Restored, restoreSave } from "../../machine/work/restore.ts";
import {
  findSave,
  forgetSave,
  listSaves,
  loadSaveLimits,
  pruneSaves,
  type Save,
  setSaveLimits,
} from "../../machine/work/saves.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderContents, renderSave, saveJson } from "../../report/saves.ts";
import { parseCount } from "../arguments.ts";
import { type Context, defineCommand, type Outcome } from "../command.ts";

interface Options {
  forget?: boolean;
  all?: boolean;
  keepDays?: number;
  keepMegabytes?: number;
}

function list({ cwd, env, now }: Context, { all, keepDays, keepMegabytes }: Options): Outcome {
  const state = stateFolder(env);
  const stored = loadSaveLimits(state);
  const limits = { days: keepDays ?? stored.days, megabytes: keepMegabytes ?? stored.megabytes };
  if ((keepDays ?? keepMegabytes) !== undefined) {
    setSaveLimits(state, limits);
    pruneSaves(state, now);
  }
  const here = all ? [] : checkoutsAround(cwd);
  const everywhere = listSaves(state);
  const saves = everywhere.filter(
    (save) => here.length === 0 || here.some(({ gitDir }) => gitDir === save.gitDir),
  );
  const elsewhere = everywhere.length - saves.length;
  const lines = [
    ...saves.map((save) => renderSave(save, !here.some(({ root }) => root === save.root))),
    saves.length > 0 ? '\n"thymus undo ID" restores one.' : "There are no saves here.",
    ...(elsewhere > 0 ? [`--all also lists ${count(elsewhere, "save")} from other clones.`] : []),
    `Saves are kept for ${count(limits.days, "day")}, and up to ${limits.megabytes} MB in all.`,
  ];
  return { exit: 0, json: { saves: saves.map(saveJson), limits }, text: lines.join("\n") };
}

function renderRestored(save: Save, { overwritten, branches, filesOnly, headMoved }: Restored): string {
  const contents = renderContents(filesOnly ? { ...save, stashes: [], branches: [] } : save);
  const lines = [
    `Restored ${contents || "nothing"} in ${save.root}.`,
    ...branches.map(
      ({ name, id, action }) =>
        `The branch ${name} is ${action === "moved" ? "back " : ""}at ${id.slice(0, 7)}.`,
    ),
    filesOnly && "Its repository is gone, so staged changes, stashes and commits could not be restored.",
    headMoved &&
      `The files were changes to commit ${save.head?.slice(0, 7)}, and another is checked out. Review "git diff".`,
    overwritten &&
      `It overwrote ${renderContents(overwritten)}. "thymus undo ${overwritten.id}" brings that back.`,
  ];
  return plainText(lines.filter(Boolean).join("\n"));
}

export const command = defineCommand<Options, [string | undefined]>({
  configure: (command) =>
    command
      .argument("[id]", "the save to restore (none: list the saves)")
      .addOption(
        new Option("--forget", "delete the save instead").conflicts(["all", "keepDays", "keepMegabytes"]),
      )
      .option("--all", "list the saves of every clone")
      .option("--keep-days <n>", "set how long this machine keeps saves", parseCount)
      .option("--keep-megabytes <n>", "set how much room they may take together", parseCount),
  examples: ["thymus undo", "thymus undo save-4k2m9x0q", "thymus undo save-4k2m9x0q --forget"],
  async run(context, options, id) {
    const clone = findClone(context.env, context.cwd);
    if (clone?.moved) await followClone(clone);
    const listing = '"thymus undo --all" lists the saves.';
    if (id === undefined && options.forget) throw new ThymusError("Which save?", listing);
    if (id === undefined) return list(context, options);
    if ((options.keepDays ?? options.keepMegabytes) !== undefined)
      throw new ThymusError("The limits are for all saves.", "Leave out the id.");
    const state = stateFolder(context.env);
    const save = findSave(state, id);
    if (!save) throw new ThymusError(`There is no save "${id}" on this machine.`, listing);
    if (options.forget) {
      forgetSave(state, id);
      return { exit: 0, json: { forgotten: id }, text: `Deleted ${id}.` };
    }
    const restored = await restoreSave(state, save, context.now);
    const json = {
      restored: saveJson(save),
      branches: restored.branches.map(({ name, id: commit }) => ({ name, commit })),
      overwritten: restored.overwritten ? saveJson(restored.overwritten) : null,
    };
    return { exit: 0, json, text: renderRestored(save, restored) };
  },
});
