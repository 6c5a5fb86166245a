import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { addPacks } from "../../app/flows/setup/packs.ts";
import { loadWorkingSnapshot } from "../../app/flows/snapshots/working-snapshot.ts";
import { PACK_SPELLINGS } from "../starter/pack-spellings.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const ALL = Object.keys(PACK_SPELLINGS);
const POLICY = ".thymus/policies/databases.yaml";
const CONSTRAINT = ".thymus/constraints/databases.yaml";

async function governed(files = {}) {
  const box = useSandbox().initRepo(files);
  box.setTime("2027-01-01");
  const init = await box.thymus(["init", "--maintainer", "maintainer", "--security", "guard"]);
  box.commit("Adopt thymus");
  return Object.assign(box, { said: init.stdout });
}

it.each([
  [[], { stage: "canary", review_by: "2027-01-15", scope: { percent: 20 } }],
  [["--stage", "enforced"], { stage: "enforced", waive_canary: expect.any(String) }],
])("adds all packs with %j as a change that the gate passes", async (options, rollout) => {
  const box = await governed();
  expect((await box.json(["add", ...ALL, ...options])).json.added).toEqual(ALL);
  expect(parse(box.read(POLICY)).rollout).toEqual(rollout);
  box.commit("Add the packs");
  const { json } = await box.json(["gate", "--base", "HEAD~1"]);
  expect(json.status, JSON.stringify(json)).toBe("pass");
});

it("names the packs that the repository's own files suggest", async () => {
  const box = await governed({
    "infra/prod/main.tf": "",
    "package.json": '{ "private": true, "dependencies": { "pg": "8" } }',
    "test/fixtures/Dockerfile": "",
  });
  expect(box.said).toContain("thymus add cloud databases infrastructure\n");
  await box.thymus(["add", "cloud"], { cwd: "infra" });
  const { packs } = (await box.json(["add"])).json;
  expect(packs).toHaveLength(8);
  expect(packs.filter((pack) => pack.suggested_by)).toMatchObject([
    { name: "cloud", added: true, suggested_by: "infra/prod/main.tf" },
    { name: "databases", added: false, suggested_by: "package.json" },
    { name: "infrastructure", added: false },
  ]);
});

it("keeps an edited pack, and writes nothing when it must refuse", async () => {
  const box = useSandbox().initRepo({ ".thymus/config.yaml": "format: 1\n" });
  const add = (...names) => addPacks(loadWorkingSnapshot(box.repo), names, { stage: "canary", now: 0 });
  await expect(add("github", "database")).rejects.toMatchObject({ hint: 'Did you mean "databases"?' });

  await add("databases");
  box.write({ [POLICY]: `${box.read(POLICY)}# ours\n` });
  expect(await add("databases")).toMatchObject({ added: [], kept: ["databases"], written: [] });
  expect(box.read(POLICY)).toContain("# ours");

  box.write({ [POLICY]: null });
  expect((await add("databases")).written).toEqual([POLICY]);

  box.write({
    [POLICY]: null,
    [CONSTRAINT]: "constraint_id: databases\nversion: 1\nstatement: Use Postgres.\n",
  });
  await expect(add("github", "databases")).rejects.toThrow(CONSTRAINT);

  box.write({ ".thymus/config.yaml": "format: 1\nmin_version: 0.1.0\n" });
  await expect(add("github")).rejects.toThrow("still admits thymus 0.1.0");
  expect(existsSync(path.join(box.repo, ".thymus/policies/github.yaml"))).toBe(false);
});
