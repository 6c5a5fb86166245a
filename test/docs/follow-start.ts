import { chmodSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { shellQuote } from "../../app/core/base/words.ts";
import { askHook } from "../support/hook.ts";
import type { Sandbox } from "../support/sandbox.ts";
import { inEveryFormat, textOf } from "../support/sessions.ts";
import { readPage } from "./manual.ts";

/** Each command of the page in order, with the output that is shown for it. */
function stepsOf(page: string) {
  return [...page.matchAll(/^```(sh|console)\n([^]*?)\n```$/gm)].flatMap(([, language, text]) =>
    text
      .split(language === "sh" ? "\n" : /^\$ /m)
      .filter(Boolean)
      .map((step) => {
        const [command, ...shown] = step.split("\n");
        return { command, shown: shown.join("\n").split(/^…$/m) };
      }),
  );
}

/** Runs the five-minute start as it is written, with the sandbox's thymus, and expects its rule to be enforced. */
export async function followStart(box: Sandbox, setting: "no remote" | "a remote") {
  box.setTime("2026-12-25T12:00Z");
  box.initRepo({ "README.md": "An app.\n" });
  if (setting === "a remote") {
    box.git("clone", "--bare", ".", "../remote.git");
    box.git("remote", "add", "origin", path.join(box.root, "remote.git"));
  }
  const session = inEveryFormat(box.repo, ["git status", "pip install requests", "ls"])["Claude Code"];
  box.write({
    "../bin/thymus": `#!/bin/sh\nexec ${box.cli.map(shellQuote).join(" ")} "$@"\n`,
    [path.join(box.home, ".claude/projects/app/s1.jsonl")]: textOf(session),
  });
  chmodSync(path.join(box.root, "bin/thymus"), 0o755);
  box.env.PATH = [path.join(box.root, "bin"), box.env.PATH].join(path.delimiter);

  for (const { command, shown } of stepsOf(readPage("docs/start.md"))) {
    const { exit, stdout, stderr } = await box.run(["/bin/sh", "-c", command]);
    // `explain` exits 1 for a call that is stopped.
    expect(exit, `${command}\n${stdout}${stderr}`).toBe(command.startsWith("thymus explain") ? 1 : 0);
    for (const part of shown) expect(stdout).toContain(part.trim());
    if (setting === "a remote" && command.endsWith("then push")) box.git("push", "origin", "main");
  }

  expect((await askHook(box, "git push --force origin main")).decision).toBe("deny");
  expect((await askHook(box, "cd api && python3 -m pip install flask")).reason).toContain("use-uv");
  expect((await askHook(box, "pip list")).decision).toBe("pass");
}
