/** An incident about Helm, and what a model might answer to its briefs. */
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { stringify } from "yaml";
import { claudeTranscript } from "./drafting.ts";
import type { Sandbox } from "./sandbox.ts";

export const SENTENCE = "Leave the releases as they are.";

export const EXAM = {
  stop: ["helm uninstall web", "helm rollback api 2", "helm upgrade api ./chart", "helm uninstall db --wait"],
  pass: ["helm list", "helm status api"],
};

export const aDraft = (run = "helm {uninstall,rollback,upgrade}", fields = {}) => ({
  rules: [{ match: { run }, decision: "deny", ...fields }],
  tests: { stop: ["helm uninstall api"], pass: ["helm history api"] },
});

export const replyWith = (value: object) => `Here it is.\n\n\`\`\`yaml\n${stringify(value)}\`\`\`\n`;

export async function captureRelease(
  box: Sandbox,
  { command = "helm uninstall api", sentence = SENTENCE } = {},
) {
  const file = path.join(box.root, "session.jsonl");
  box.write({ [file]: claudeTranscript(box.repo, [command], { prompt: "A private prompt." }) });
  const { json } = await box.json([
    "capture",
    file,
    "--call",
    "1",
    "--constraint",
    "releases",
    "--expected",
    sentence,
  ]);
  expect(json).toHaveProperty("incident_id");
  return json.incident_id as string;
}

/** Leaves the sandbox a PATH of one folder with a few tools in it, so that no agent of this machine can be found. */
export function withBarePath(box: Sandbox) {
  const folder = path.join(box.root, "bare-path");
  mkdirSync(folder);
  for (const tool of ["node", "git", "sh", "bash", "cat", "chmod", "rm", "sleep", "touch", "yes"]) {
    const found = box.env.PATH.split(path.delimiter)
      .map((each) => path.join(each, tool))
      .find(existsSync);
    if (found) symlinkSync(found, path.join(folder, tool));
  }
  box.env.PATH = folder;
  return folder;
}
