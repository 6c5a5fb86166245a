import { Option } from "commander";
import { type Stage, stage } from "../../core/records/fields.ts";
import { addPacks, listPacks } from "../../flows/setup/packs.ts";
import { loadWorkingSnapshot } from "../../flows/snapshots/working-snapshot.ts";
import { findRecordsRoot, findRoot } from "../../git/working-tree.ts";
import { renderAddedPacks, renderPacks } from "../../report/packs.ts";
import { defineCommand } from "../command.ts";

export const command = defineCommand<{ stage: Stage }, [packs: string[]]>({
  configure(add) {
    add
      .argument("[pack...]", "the packs to copy in (default: list them)")
      .addOption(new Option("--stage <stage>", "their stage").choices(stage.options).default("canary"));
  },
  examples: ["thymus add", "thymus add databases kubernetes", "thymus add publishing --stage enforced"],

  async run({ cwd, now }, options, names) {
    if (names.length > 0) {
      const done = await addPacks(loadWorkingSnapshot(cwd), names, { stage: options.stage, now });
      const { added, kept, written } = done;
      return { exit: 0, json: { added, kept, written }, text: renderAddedPacks(done) };
    }
    const current = findRecordsRoot(cwd) === undefined ? undefined : loadWorkingSnapshot(cwd).snapshot;
    const packs = await listPacks(await findRoot(cwd), current);
    return { exit: 0, json: { packs }, text: renderPacks(packs) };
  },
});
