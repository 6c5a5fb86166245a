import type { Group } from "../command.ts";
import { advise } from "../skill/advise.ts";
import { audit } from "../skill/audit.ts";
import { create, seal } from "../skill/authoring.ts";
import { importCommand } from "../skill/import.ts";
import { triggers } from "../skill/triggers.ts";
import { update } from "../skill/update.ts";

export const command: Group = {
  subcommands: {
    new: { summary: "Start a skill, disabled and with the least permissions", definition: create },
    import: {
      summary: "Bring an Agent Skill under governance, from Git or a folder",
      definition: importCommand,
    },
    update: { summary: "Propose what a skill's source has changed as its next version", definition: update },
    seal: { summary: "Recompute a skill's hash after an edit", definition: seal },
    triggers: {
      summary: "Show which skills prompts select, and how that worsens as the library grows",
      definition: triggers,
    },
    audit: { summary: "Compare what skills were granted with what their runs used", definition: audit },
    advise: {
      summary: "Say from outcomes whether to explore, patch, split, compress or retire",
      definition: advise,
    },
  },
};
