/** What the commands that propose a change to a merged control share. */
import type { Command } from "commander";
import type { RolloutPlan } from "../core/rollout/plan.ts";
import type { Snapshot } from "../core/records/snapshot.ts";
import {
  loadProposalBase,
  type ProposalBase,
  proposeChange,
  type Proposing,
} from "../flows/proposals/propose-change.ts";
import { loadWorkingSnapshot } from "../flows/snapshots/working-snapshot.ts";
import { plainText } from "../report/diagnostics.ts";
import type { Context, Outcome } from "./command.ts";
import { outcomeOfProposal } from "./proposed.ts";

export interface Preparing {
  proposing: Proposing;
  base: ProposalBase;
  working: Snapshot;
}

export function takingControl(command: Command): Command {
  return command
    .argument("<control>", "its id, or policies/ID or skills/ID")
    .option("--no-pr", "commit on a new branch, and push nothing");
}

export async function startPreparing({ cwd, env, now }: Context, publish: boolean): Promise<Preparing> {
  const { root, snapshot: working } = loadWorkingSnapshot(cwd);
  const proposing = { root, env, now, publish };
  return { proposing, working, base: await loadProposalBase(proposing) };
}

export async function proposePlan(
  context: Context,
  { proposing, base }: Preparing,
  ref: string,
  plan: RolloutPlan,
): Promise<Outcome & { json: { branch: string } }> {
  context.progress("Running the gate…");
  const { exit, json, text } = outcomeOfProposal(await proposeChange(proposing, base, plan), context.color);
  const named = { control: ref, subject: plan.subject, ...json };
  context.progress("");
  return {
    exit,
    json: named,
    text: `${plainText(`${plan.subject}\n${plan.body}`)}\n\n${text}`,
  };
}
