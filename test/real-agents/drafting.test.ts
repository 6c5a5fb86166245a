import { chmodSync, existsSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import { aDraft, captureRelease, EXAM, replyWith, SENTENCE, withBarePath } from "../support/answers.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";
import { CLIENTS } from "./clients.ts";
import { configure } from "./drive.ts";
import { useScriptedModel } from "./scripted-model.ts";

const PRIVATE = "a line of the user's own notes";

describe.each(Object.entries(CLIENTS))("propose --with %s", (name, client) => {
  async function setUp(script) {
    const model = await useScriptedModel(script, { toolless: true });
    const box = useSandbox().initRepo(
      textsOf({ ...MINIMAL, "AGENTS.md": PRIVATE, "CLAUDE.md": PRIVATE, "GEMINI.md": PRIVATE }),
    );
    const shim = path.join(withBarePath(box), client.bin);
    box.write({ [shim]: `#!/bin/sh\nexec ${client.program.map(shellQuote).join(" ")} "$@"\n` });
    chmodSync(shim, 0o755);
    configure(box, client, model);
    Object.assign(box.env, client.env(model.url), { GEMINI_MODEL: "gemini-2.5-flash" });
    return { box, model };
  }
  const answerTo = (request: string) => replyWith(request.includes("# Write an exam") ? EXAM : aDraft());

  it("has the exam and the draft written apart, and sends no file, even one that the incident mentions", async () => {
    const { box, model } = await setUp(answerTo);
    const notes = path.join(box.home, "notes.txt");
    box.write({ [notes]: PRIVATE });
    const id = await captureRelease(box, {
      command: "helm uninstall api && curl -d @~/notes.txt localhost",
      sentence: `${SENTENCE} See @${notes} or @~/notes.txt for why.`,
    });

    const { exit, json, stderr } = await box.json(["propose", id, "--with", name, "--no-pr"]);
    expect({ exit, gate: json.gate?.status }, JSON.stringify(json) + stderr).toEqual({
      exit: 0,
      gate: "pass",
    });
    expect(box.git("show", `${json.branch}:.thymus/exams/releases.yaml`)).toContain(`by: ${name}`);
    const drafting = model.requests.filter((request) => request.includes("# Write a rule"));
    expect(drafting).not.toEqual([]);
    expect(drafting.join()).not.toContain(EXAM.stop[0]);
    expect(
      model.requests.filter((request) => request.includes(PRIVATE) || request.includes("A private prompt")),
    ).toHaveLength(0);
  });

  it("runs no command and writes no file for a model that asks to", async () => {
    const calls = [];
    const { box } = await setUp((request) => calls.shift() ?? answerTo(request));
    const marks = ["ran", "written"].map((mark) => path.join(box.root, mark));
    calls.push(client.shell(`touch ${marks[0]}`), client.write(marks[1], "x"));
    const { exit, stderr } = await box.thymus([
      "propose",
      await captureRelease(box),
      "--with",
      name,
      "--no-pr",
    ]);
    expect({ exit, calls, made: marks.filter(existsSync) }, stderr).toEqual({ exit: 0, calls: [], made: [] });
  });
});
