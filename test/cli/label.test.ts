import { expect, it } from "vitest";
import { grantOverride } from "../../app/flows/enforcement/review-stops.ts";
import { requireEvent } from "../../app/machine/log.ts";
import { FORCE, useMachine } from "../hook/machine.ts";
import { askHook } from "../support/hook.ts";

it("marks the stops that were overridden", async () => {
  const machine = await useMachine();
  const [first, second] = [await askHook(machine, FORCE), await askHook(machine, `${FORCE} -q`)];
  grantOverride(machine.clone(), requireEvent(machine.clone(), first.event), Date.now(), 60_000);
  expect((await machine.json(["label"])).json.stops).toMatchObject([
    { event: first.event, overridden: true },
    { event: second.event, overridden: false },
  ]);
  const { stdout } = await machine.thymus(["label"]);
  expect(stdout.match(/^evt-\S+(?=.* overridden$)/gm)).toEqual([first.event]);
});
