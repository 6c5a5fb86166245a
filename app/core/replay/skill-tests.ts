/** A skill's tests: its prompts against the whole library, and its recorded runs against its permissions. */
import { type Diagnostic, error, type Location, warning } from "../base/diagnostics.ts";
import { type Result, result, worstStatus } from "../base/result.ts";
import { count } from "../base/words.ts";
import type { Config } from "../records/config.ts";
import { candidateOf } from "../records/control-state.ts";
import { type SkillControl, skillsOf, type Snapshot } from "../records/snapshot.ts";
import { decideSkills } from "../skills/decide.ts";
import { pathIn } from "../skills/folder.ts";
import { limitsOf } from "../skills/permissions.ts";
import { callsOf, callsUnder, type SkillCall } from "../skills/runs.ts";
import { readSkillTests } from "../skills/tests.ts";
import { accuracyOf, describeMiss, libraryOf, runTriggers, type TriggerOutcome } from "../skills/triggers.ts";
import { readAtif } from "../traces/formats/atif-read.ts";
import type { Trace } from "../traces/trace.ts";
import { quoteCall } from "./outcome.ts";
import { traceOfTest } from "./tests.ts";

export interface Run {
  calls: SkillCall[];
  locate(): Location;
}

/** A prompt that selects wrongly, or a call of a recorded run that the hook would deny. */
export interface SkillProblem {
  at: Location;
  reason: string;
  quote: string;
  hint: string;
}

export function readRuns(skill: SkillControl, config: Config): { runs: Run[]; diagnostics: Diagnostic[] } {
  const { tests, diagnostics } = readSkillTests(skill);
  const runs: Run[] = [];
  for (const test of tests) {
    for (const [index, run] of test.record.runs.entries()) {
      const locate = (): Location => test.locate("runs", index);
      const trace = typeof run === "string" ? readRun(skill, run) : traceOfTest(run).trace;
      if (typeof trace === "string") {
        const hint = "Name an ATIF file under tests/, from the skill's folder, or list the calls.";
        diagnostics.push(error(locate(), "unreadable-run", trace, hint));
        continue;
      }
      const calls = callsOf(trace, config);
      // A run that never shows the skill being loaded is the skill's from its start.
      runs.push({ calls: callsUnder(skill.id, trace, calls, config) ?? calls, locate });
    }
  }
  return { runs, diagnostics };
}

function readRun(skill: SkillControl, inner: string): Trace | string {
  const [path, file] = [pathIn(skill, inner), skill.files.get(inner)];
  if (!file) return `There is no ${path}.`;
  const { traces, diagnostics } = readAtif(path, file.read());
  const [trace] = traces;
  const problem = trace ? trace.gaps[0] : (diagnostics[0]?.message ?? "It is empty.");
  return trace && problem === undefined ? trace : `${path} cannot be read in full. ${problem}`;
}

export function excessesOf(skill: SkillControl, runs: readonly Run[], config: Config): SkillProblem[] {
  const limits = [limitsOf(skill, config)];
  return runs.flatMap((run) =>
    run.calls.flatMap(({ call, position, effects }) => {
      const denial = decideSkills(limits, effects).find(({ decision }) => decision === "deny");
      if (!denial) return [];
      return {
        at: run.locate(),
        reason: `Call ${position} of a recorded run of ${skill.key} exceeds permissions.${denial.rule}.`,
        quote: quoteCall(call),
        hint: "The hook would stop it. Change the skill so that it does without, or widen its permissions.",
      };
    }),
  );
}

/** Returns the problem to report for a prompt that selects wrongly. */
export function problemOfMiss(miss: TriggerOutcome): SkillProblem {
  const step = miss.wanted ? "Use the prompt's words in" : "Take the prompt's words out of";
  const hint = `${step} the description. "thymus skill triggers" shows the library.`;
  return { at: miss.locate(), reason: describeMiss(miss), quote: miss.prompt, hint };
}

/** Returns one result for all the skills, or none when there is no skill. */
export function skillsResults(snapshot: Snapshot): Result[] {
  const skills = skillsOf(snapshot);
  if (skills.length === 0) return [];
  const outcomes = runTriggers(libraryOf(snapshot));
  const children = skills.map((skill) => skillResult(skill, snapshot, outcomes));
  const { hits, wanted, selected } = accuracyOf(outcomes);
  const reason = `Skills: trigger precision ${hits} of ${selected} and recall ${hits} of ${wanted}, by BM25 in place of a model.`;
  return [
    result("skills", worstStatus(children), outcomes.length > 0 ? reason : "Skills: no prompts to test.", {
      children,
    }),
  ];
}

function skillResult(skill: SkillControl, snapshot: Snapshot, outcomes: TriggerOutcome[]): Result {
  const { runs } = readRuns(skill, snapshot.config);
  const own =
    candidateOf(snapshot, skill.ref) === skill ? outcomes.filter((each) => each.skill === skill.id) : [];
  // That another skill ranks higher is only the stand-in's word, and must not fail that skill's pull request.
  const taken = own.filter(({ right, wanted, selected }) => !right && wanted && selected !== undefined);
  const misses = own.filter((each) => !each.right && !taken.includes(each)).map(problemOfMiss);
  const warnings = taken.map(problemOfMiss).map(({ at, reason, quote, hint }) =>
    result("skill-test", "pass", reason, {
      quote,
      warning: true,
      diagnostics: [warning(at, "prompt-taken", reason, hint)],
    }),
  );
  const children = [...misses, ...excessesOf(skill, runs, snapshot.config)].map(
    ({ at, reason, quote, hint }) =>
      result("skill-test", "fail", reason, { quote, diagnostics: [error(at, "test-failed", reason, hint)] }),
  );
  if (own.length + runs.length === 0) return result(skill.key, "skipped", `${skill.key}: no tests.`);
  const tried = `${count(own.length, "prompt")} and ${count(runs.length, "run")}`;
  return children.length > 0
    ? result(skill.key, "fail", `${skill.key}: ${count(children.length, "failure")} in ${tried}.`, {
        children: [...children, ...warnings],
      })
    : result(
        skill.key,
        "pass",
        `${skill.key}: ${taken.length > 0 ? `${count(taken.length, "warning")} in ${tried}` : `${tried} passed`}.`,
        { children: warnings },
      );
}
