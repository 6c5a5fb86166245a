import { type Call, type Place, TEST_PLACE } from "../../../app/core/effects/call.ts";
import type { Effect } from "../../../app/core/effects/effect.ts";
import { effectsOf, type Vocabulary } from "../../../app/core/effects/effects-of.ts";

export function effectsIn(call: string | Call, place: Partial<Place> = {}, vocabulary?: Vocabulary) {
  const whole = typeof call === "string" ? { tool: "shell", input: { command: call } } : call;
  return effectsOf(whole, { ...TEST_PLACE, ...place }, vocabulary);
}

export function runsIn(...args: Parameters<typeof effectsIn>) {
  return effectsIn(...args).filter((effect) => effect.kind === "run");
}

function line(effect: Effect) {
  if (effect.kind === "fetch") return [`fetch ${effect.host}`];
  if (effect.kind === "unknown") return [`${effect.of}?`];
  if (!("path" in effect)) return [];
  const below = effect.recursive ? `/**${effect.names ? `/${effect.names.join("|")}` : ""}` : "";
  return [`${effect.kind} ${effect.path}${below}`];
}

/** Paths, hosts and unknowns on one line, as in `read /repo/a, delete /repo/b/**, write?`. */
export function touched(...args: Parameters<typeof effectsIn>) {
  return effectsIn(...args)
    .flatMap(line)
    .join(", ");
}
