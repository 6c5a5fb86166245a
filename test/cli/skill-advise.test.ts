import { expect, it } from "vitest";
import { MINIMAL, textsOf } from "../support/records.ts";
import { aSkill } from "../support/skills.ts";
import { useSandbox } from "../support/use-sandbox.ts";

it("advises retiring a skill once its last day has ended", async () => {
  const box = useSandbox().initRepo(textsOf({ ...MINIMAL, ...aSkill({ expires_at: "2026-08-01" }) }));
  const adviceAt = async (time: string) => {
    box.setTime(time);
    return (await box.json(["skill", "advise"])).json.advice;
  };
  expect(await adviceAt("2026-08-01T23:00Z")).toMatchObject([{ action: "explore" }]);
  expect(await adviceAt("2026-08-02T00:00Z")).toMatchObject([
    { action: "retire", reason: expect.stringContaining("expired on 2026-08-01") },
  ]);
});
