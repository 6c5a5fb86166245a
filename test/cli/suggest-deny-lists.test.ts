import { expect, it } from "vitest";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

it("leads from one agent's deny rule to a policy that passes the gate, and then calls it covered", async () => {
  const permissions = { deny: ["Bash(git push -f *)", "Bash(* --version)"] };
  const box = useSandbox().initRepo({
    ...textsOf(MINIMAL),
    ".claude/settings.json": JSON.stringify({ permissions }),
  });
  expect((await box.thymus(["suggest"])).stdout).toMatch(
    /`git push -f`[^]*any order[^]*1 rule cannot be translated/,
  );

  const [{ id, ...first }] = (await box.json(["suggest"])).json.suggestions;
  expect(first).toMatchObject({ source: "deny_list", where: ".claude/settings.json:1", covered_by: [] });
  const { json } = await box.json(["propose", id, "--no-pr"]);
  expect(json.gate.status).toBe("pass");

  box.git("merge", "--quiet", json.branch);
  const after = (await box.json(["suggest"])).json.suggestions;
  expect(after.find((each) => each.id === id).covered_by).toHaveLength(1);
});
