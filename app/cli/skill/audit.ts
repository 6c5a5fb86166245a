import { skillsOf } from "../../core/records/snapshot.ts";
import { validateSnapshot } from "../../core/replay/validate.ts";
import { auditSkills, tighterRecord } from "../../flows/skills/audit-skills.ts";
import { requireSkill } from "../../flows/skills/author-skill.ts";
import { gatherPaths, gatherSessions } from "../../flows/replay/replay.ts";
import { loadWorkingSnapshot, requireValid } from "../../flows/snapshots/working-snapshot.ts";
import { applyEdits } from "../../git/working-tree.ts";
import { renderDiagnostics } from "../../report/diagnostics.ts";
import { renderSkillAudit } from "../../report/skills.ts";
import { defineCommand, exitWhen } from "../command.ts";

const LATEST_SESSIONS = 100;

export const audit = defineCommand<{ write?: boolean }, [id: string | undefined, paths: string[]]>({
  configure: (command) =>
    command
      .argument("[id]", "one skill (default: all)")
      .argument("[paths...]", "trace files or folders (default: this repository's sessions on this machine)")
      .option("--write", "put the tighter permissions in the working tree, sealed"),
  examples: ["thymus skill audit", "thymus skill audit release-notes runs/ --write"],
  run({ cwd, env }, { write }, id, paths) {
    const { root, snapshot } = loadWorkingSnapshot(cwd);
    requireValid(validateSnapshot(snapshot));
    const skills = id === undefined ? skillsOf(snapshot) : [requireSkill(snapshot, id)];
    const gathered = paths.length > 0 ? gatherPaths(paths) : gatherSessions(root, env, LATEST_SESSIONS);
    const { audits, errors: unread } = auditSkills(snapshot, skills, gathered.files, env);
    const errors = [...gathered.errors, ...unread];
    const drafts = new Map(
      skills.flatMap((skill, index) => {
        const tighter = audits[index]?.tighter;
        return tighter ? [[skill.path, tighterRecord(skill, tighter)] as const] : [];
      }),
    );
    // A run that could not be read may be the one that needs a permission.
    const writes = write === true && errors.length === 0;
    if (writes) applyEdits(root, drafts);
    const next = writes
      ? 'The tighter permissions are in the working tree. "thymus edit skills/ID" proposes each as a new version.'
      : "--write drafts the tighter permissions, once every trace can be read.";
    const violated = audits.some(({ beyond }) => beyond.length > 0);
    const text = [renderDiagnostics(errors), ...audits.map(renderSkillAudit), drafts.size > 0 && next];
    return {
      exit: exitWhen({ unevaluated: errors.length > 0, violated }),
      json: { skills: audits, written: writes ? [...drafts.keys()] : [], errors },
      text: text.filter(Boolean).join("\n\n") || "There are no skills.",
    };
  },
});
