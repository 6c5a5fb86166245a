/** What a command does that a rule, a skill or an instruction names, and so belongs to no session. */
import { TEST_PLACE } from "./call.ts";
import type { Effect, RunEffect } from "./effect.ts";
import { effectsOf, type Vocabulary } from "./effects-of.ts";

export function effectsOfCommand(command: string, vocabulary?: Vocabulary): Effect[] {
  return effectsOf({ tool: "shell", input: { command } }, TEST_PLACE, vocabulary);
}

/** Lists the programs that a command starts, a wrapper first. */
export function runsOf(command: string, vocabulary?: Vocabulary): RunEffect[] {
  return effectsOfCommand(command, vocabulary).filter((effect) => effect.kind === "run");
}
