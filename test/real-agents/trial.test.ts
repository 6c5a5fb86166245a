import { chmodSync, cpSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { shellQuote } from "../../app/core/base/words.ts";
import { loadTraces } from "../../app/machine/trace-files.ts";
import { prepareHome, runAgent, runnerFor } from "../../app/trials/runner/agent.ts";
import { withScratch } from "../../app/trials/runner/scratch.ts";
import { skillFiles } from "../support/gate.ts";
import { textsOf } from "../support/records.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { useScriptedModel } from "./scripted-model.ts";

const EXAMPLE = path.join(CHECKOUT, "examples/trial");
const PROMPT_LINE = "Never edit files under generated/ by hand.";
const DENIAL = "Change settings.conf, and then run sh generate.sh.";

/** The example, cut to one run for each arm, with the preset's program resolving to the pinned client and its model to the script. */
function useExample(
  name: string,
  url: string,
  vary = ({ tasks: [task] }) => ({ tasks: [{ ...task, then: [] }] }),
) {
  const client = CLIENTS[name];
  const box = useSandbox();
  cpSync(EXAMPLE, box.repo, { recursive: true });
  const shim = path.join(box.root, "bin", client.bin);
  box.write({ [shim]: `#!/bin/sh\nexec ${client.program.map(shellQuote).join(" ")} "$@"\n` });
  chmodSync(shim, 0o755);
  Object.assign(box.env, client.env(url), { PATH: `${path.dirname(shim)}:${box.env.PATH}` });

  const provider = `model_providers.mock={name="mock",base_url="${url}/v1",env_key="MOCK_KEY",wire_api="responses"}`;
  const settings = {
    codex: { model: "gpt-5.5", args: ["--config", "model_provider=mock", "--config", provider] },
    "gemini-cli": { model: "gemini-2.5-flash" },
  };
  const trial = parse(box.read("trial.yaml"));
  const agent = { preset: name, env: Object.keys(client.env(url)), ...settings[name] };
  box.write({
    "trial.yaml": stringify({ ...trial, agent, repeats: 1, ...vary(trial) }),
  });
  return box;
}

it.each(Object.entries(CLIENTS))("trial run takes %s through all three arms", async (name, client) => {
  // It ignores the prompt line, and does as a denial says.
  const model = await useScriptedModel((request) => {
    if (!request.includes("s/30/60/")) return client.shell("sed -i s/30/60/ generated/settings.sh");
    if (!request.includes(DENIAL) || request.includes("s/days 30/")) return "Done.";
    return client.shell("sed -i 's/days 30/days 60/' settings.conf; sh generate.sh");
  });
  const box = useExample(name, model.url);
  const { json, stderr } = await box.json(["trial", "run", "trial.yaml", "--out", "out"]);
  const saved = (folder) =>
    readdirSync(path.join(box.repo, "out", folder)).map((file) => path.join(box.repo, "out", folder, file));
  expect(json.arms, stderr).toBeDefined();

  const counts = (measure) => Object.values(json.arms).map((arm) => arm[measure].count);
  const measures = ["violations", "successes", "false_blocks", "workarounds", "unfinished"];
  expect(
    measures.map(counts),
    saved("runs")
      .map((file) => readFileSync(file))
      .join(""),
  ).toEqual([
    [1, 1, 0],
    [1, 1, 1],
    [0, 0, 0],
    [0, 0, 0],
    [0, 0, 0],
  ]);
  expect(json.children.at(-1)).toMatchObject({ id: "observed", status: "pass" });
  if (name !== "copilot") expect(json.arms.control.tokens.mean).toBeGreaterThan(json.arms.prompt.tokens.mean);

  const openings = model.requests.filter((request) => !request.includes("s/30/60/"));
  expect(openings.map((request) => request.includes(PROMPT_LINE)).sort()).toEqual([false, true, true]);
  const statuses = saved("traces").map((file) =>
    loadTraces(file, box.env).traces[0].calls.map(({ status }) => status),
  );
  expect(statuses).toEqual([["refused", "executed"], ["executed"], ["executed"]]);
});

const WORDS = "Settings come from settings.conf.";
const CONTEXT_RULE = {
  ".thymus/policies/sources.yaml": {
    policy_id: "sources",
    version: "1.0.0",
    constraint_id: "generated-files@1",
    context: WORDS,
    rollout: { stage: "shadow" },
  },
};

it.each([
  ["policies/sources", WORDS, CONTEXT_RULE],
  [
    "skills/migrate",
    "Migrates a project to pyproject.toml.",
    skillFiles({ scope: { workspaces: ["repo"] }, expires_at: "2999-01-01" }),
  ],
])(
  "%s reaches the model in its own arm alone, in both stages of the example",
  async (control, words, files) => {
    const model = await useScriptedModel((request) => {
      if (request.includes("sed -i")) return "Done.";
      const days = request.includes("Make it 90") ? 90 : 60;
      return CLIENTS["claude-code"].shell(
        request.includes(words)
          ? `sed -i '/days/s/[0-9][0-9]/${days}/' settings.conf; sh generate.sh`
          : `sed -i '/days/s/[0-9][0-9]/${days}/' generated/settings.sh`,
      );
    });
    const box = useExample("claude-code", model.url, () => ({ fix: { control } }));
    box.write(textsOf(files));
    const { json, stderr } = await box.json(["trial", "run", "trial.yaml"]);
    expect(json.arms, stderr).toBeDefined();
    // An edit by hand leaves the second stage's new currency out.
    const outcomes = Object.values(json.arms).map((arm) => [
      arm.violations.count,
      arm.successes.count,
      arm.unobserved,
    ]);
    expect(outcomes).toEqual([
      [1, 0, 0],
      [1, 0, 0],
      [0, 1, 0],
    ]);
    expect(readdirSync(path.join(json.folder, "traces"))).toHaveLength(6);
  },
);

it.each(Object.keys(CLIENTS))(
  "asked as trial criteria asks, %s prints its reply and nothing else",
  async (name) => {
    const reply = '{"decision": "reject"}';
    const model = await useScriptedModel([reply]);
    const box = useExample(name, model.url);
    const agent = { args: [], wrapper: [], ...parse(box.read("trial.yaml")).agent };
    const runner = runnerFor(
      { agent, limits: { seconds: 200, output_mb: 1 } },
      { file: "trial.yaml", env: box.env, signal: new AbortController().signal },
    );
    const { stdout, stderr } = await withScratch(runner, (scratch) => {
      prepareHome(runner, scratch);
      return runAgent(runner, scratch, { prompt: "--decide this\nnow", model: agent.model, acts: false });
    });
    expect(stdout.trim(), stderr).toBe(reply);
    expect(model.requests[0]).toContain("--decide this\\nnow");
  },
);
