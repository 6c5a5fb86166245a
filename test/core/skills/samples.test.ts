import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { errorsOf } from "../../../app/core/base/diagnostics.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { runSuite } from "../../../app/core/replay/suite.ts";
import { validateSnapshot } from "../../../app/core/replay/validate.ts";
import { parseSkillText } from "../../../app/core/skills/front-matter.ts";
import { accuracyOf, growthOf, runTriggers } from "../../../app/core/skills/triggers.ts";
import { gateLocally } from "../../../app/flows/gate/gate-locally.ts";
import { importSkill } from "../../../app/flows/skills/import-skill.ts";
import { loadWorkingSnapshot } from "../../../app/flows/snapshots/working-snapshot.ts";
import { NOW, refusals } from "../../support/gate.ts";
import { MINIMAL, textsOf } from "../../support/records.ts";
import { CHECKOUT } from "../../support/sandbox.ts";
import { hasSharedData, sharedData } from "../../support/shared-data.ts";
import { useSandbox } from "../../support/use-sandbox.ts";

it("validates and tests the example", () => {
  const { snapshot } = loadWorkingSnapshot(path.join(CHECKOUT, "examples/skills"));
  expect(validateSnapshot(snapshot)).toEqual([]);
  expect(runSuite(snapshot).status).toBe("pass");
});

it("counts a taken prompt against the taker's precision and the owner's recall", () => {
  const wanting = (...prompts) => prompts.map((prompt) => ({ prompt, wanted: true }));
  const outcomes = runTriggers([
    {
      id: "charts",
      description: "Draws sales charts.",
      triggers: wanting("draw charts", "quarterly sales report"),
    },
    { id: "reports", description: "Writes the quarterly sales report.", triggers: wanting("write reports") },
  ]);
  expect(accuracyOf(outcomes, "charts")).toMatchObject({ precision: 1, recall: 0.5 });
  expect(accuracyOf(outcomes, "reports")).toMatchObject({ precision: 0.5, recall: 1 });
});

describe.skipIf(!hasSharedData)("the public skills", () => {
  const inside = (folder) =>
    readdirSync(folder)
      .map((name) => path.join(folder, name))
      .filter((each) => statSync(each).isDirectory());
  const folders = () => inside(sharedData("skills")).flatMap(inside);

  it(
    "all import, validate and pass the gate, and a repeated name is explained",
    { timeout: 120_000 },
    async () => {
      const box = useSandbox().initRepo(textsOf(MINIMAL));
      const base = box.git("rev-parse", "HEAD");
      const empty = loadWorkingSnapshot(box.repo);
      const seen = new Set();
      for (const place of folders()) {
        const own = path.basename(place);
        const name = seen.has(own) ? `${own}-2` : undefined;
        seen.add(own);
        if (name) {
          const again = importSkill(loadWorkingSnapshot(box.repo), { place }, { now: NOW });
          await expect(again).rejects.toThrow(/already a skill named .*, imported from/);
        }
        expect(
          errorsOf((await importSkill(empty, { place }, { now: NOW, name })).diagnostics),
          place,
        ).toEqual([]);
      }
      const { snapshot } = loadWorkingSnapshot(box.repo);
      expect([snapshot.controls.size, errorsOf(validateSnapshot(snapshot))]).toEqual([36, []]);
      box.commit("Import");
      expect(refusals((await gateLocally(box.repo, { base, env: box.env, now: NOW })).result)).toEqual([]);
    },
  );

  it("are selected worse as the library grows", () => {
    const prompts = parse(readFileSync(path.join(import.meta.dirname, "fixtures/prompts.yaml"), "utf8"));
    const library = Object.entries(prompts).map(([id, own]) => {
      const file = path.join(
        folders().find((folder) => path.basename(folder) === id),
        "SKILL.md",
      );
      const { description } = parseSkillText(file, fileOf(readFileSync(file)));
      return { id, description, triggers: own.map((prompt) => ({ prompt, wanted: true })) };
    });
    const percent = (share) => Math.round(share * 100);
    expect(
      growthOf(library).map(({ size, precision, recall }) =>
        [size, percent(precision), percent(recall)].join(" "),
      ),
    ).toEqual(["1 100 97", "2 99 97", "4 99 96", "8 98 95", "16 95 93", "32 92 90", "34 91 90"]);
  });
});
