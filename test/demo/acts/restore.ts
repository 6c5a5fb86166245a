import { expect, say } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import type { Captured } from "./capture.ts";

export async function restore(stage: Stage, incident: Captured) {
  const { repo } = stage;
  expect(!repo.read(incident.path), "The revert also took away the incident, which came with the fix.");
  say("The monitor runs on a schedule, in the App or as an Action. Here it is run by hand.");
  const [pull] = await stage.monitor();
  expect(pull, "It opens a pull request, and merges nothing.");
  await stage.accept(pull);
  expect(repo.read(incident.path)?.includes("status: reopened"), "The incident is back, as reopened.");
}
