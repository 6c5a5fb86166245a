/** Whether the skills that agents load here are the governed ones. */
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { AGENT_NAMES } from "../../agents/hook-event.ts";
import { AGENTS } from "../../agents/agents.ts";
import { unique } from "../../core/base/collections.ts";
import { result, type Result, worstStatus } from "../../core/base/result.ts";
import { DAY_MS, type Instant } from "../../core/base/time.ts";
import { count, shellQuote } from "../../core/base/words.ts";
import { controlName } from "../../core/records/control-key.ts";
import { SKILL_FILE } from "../../core/skills/folder.ts";
import { describeUndelivered } from "../../core/skills/undelivered.ts";
import type { Clone } from "../../machine/clone.ts";
import { whySwitchedOff } from "../../machine/hook-switches.ts";
import { listFolder } from "../../machine/private-files.ts";
import { isIntact, loadDelivery } from "../../machine/skill-copies.ts";
import { homeOf } from "../../machine/state.ts";
import { readHead } from "../../machine/trace-files.ts";
import { loadUndelivered, personalSkillFolders } from "../../machine/undelivered.ts";

const MENTION_ALTERED_MS = 7 * DAY_MS;

/** Checks the skills delivered to this checkout, and lists whatever else agents load here. */
export function checkSkills(clone: Clone, env: NodeJS.ProcessEnv, now: Instant): Result[] {
  return [...checkDelivered(clone, env, now), ...listUndelivered(clone, env)];
}

/** None of it is a fault. The project's is a warning, since everyone who clones it loads it. */
function listUndelivered(clone: Clone, env: NodeJS.ProcessEnv): Result[] {
  const found = loadUndelivered(clone, env);
  if (found.length === 0) return [];
  const children = found.map((each) =>
    result(`other-${each.kind}`, "pass", `${describeUndelivered(each)}.`, {
      ...(each.level === "project" && { warning: true }),
      ...(each.level === "project" &&
        each.kind === "skill" && {
          hint: `To govern it, run "thymus skill import ${shellQuote(each.path)}".`,
        }),
    }),
  );
  const reason = `Agents here also load ${count(found.length, "skill, hook or server", "skills, hooks and servers")} that thymus did not deliver.`;
  return [result("ungoverned", "pass", reason, { children })];
}

/** Returns nothing where no skill was ever merged. */
function checkDelivered(clone: Clone, env: NodeJS.ProcessEnv, now: Instant): Result[] {
  const delivery = loadDelivery(clone);
  if (!delivery) return [];
  const copies = delivery.copies.filter(({ root }) => root === clone.root);
  const ids = unique(copies.map(({ folder }) => path.basename(folder)));
  const children = [
    ...copies
      .filter((copy) => !isIntact(copy))
      .map(({ folder }) =>
        result("tampered", "fail", `${folder} is not what was merged.`, { hint: 'Run "thymus sync".' }),
      ),
    ...delivery.problems.map((problem) =>
      result("undelivered", "fail", problem, { hint: 'Move what is in the way, then run "thymus sync".' }),
    ),
    ...namesakes(ids, env),
    ...(ids.length > 0 ? AGENT_NAMES : [])
      .flatMap((agent) => whySwitchedOff("skills", agent, clone.root, env) ?? [])
      .map(({ message, hint }) => result("hidden", "fail", message, { hint })),
    ...delivery.altered
      .filter(({ time }) => now - time < MENTION_ALTERED_MS)
      .map(({ folder, kept }) =>
        result("restored", "pass", `${folder} had been changed.`, {
          warning: true,
          hint: `It is kept in ${kept}.`,
        }),
      ),
  ];
  const reason = `${count(ids.length, "skill")} delivered to this checkout.`;
  return [result("skills", worstStatus([...children, { status: "pass" }]), reason, { children })];
}

/** Claude Code prefers a personal skill to the project's. Other agents prefer the project's, or offer both. */
function namesakes(ids: readonly string[], env: NodeJS.ProcessEnv): Result[] {
  const preferred = path.join(AGENTS["claude-code"].folder(homeOf(env), env), "skills");
  return personalSkillFolders(env).flatMap((each) =>
    listFolder(each).flatMap((entry) => {
      const folder = path.join(each, entry);
      const head = nameIn(path.join(folder, SKILL_FILE));
      const id = head === undefined ? undefined : [entry, head].find((name) => ids.includes(name));
      if (id === undefined) return [];
      const hint = "Rename or remove the personal one.";
      const { ref } = controlName("skill", id);
      return each === preferred
        ? result("hidden", "fail", `The personal skill ${folder} hides ${ref} from Claude Code.`, { hint })
        : result("namesake", "pass", `The personal skill ${folder} may be loaded in place of ${ref}.`, {
            hint,
            warning: true,
          });
    }),
  );
}

/** Undefined when there is no such skill, and empty when it gives no name. */
function nameIn(file: string): string | undefined {
  const head = existsSync(file) && statSync(file).isFile() ? readHead(file, 4096) : undefined;
  return head && (/^name:[ \t]*["']?([^\s"']+)/m.exec(head)?.[1] ?? "");
}
