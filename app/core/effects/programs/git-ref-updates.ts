/** What `git update-ref` is told to do, by its arguments or on its input. */
import { UNKNOWN, isKnown } from "../marks.ts";
import type { Invocation } from "./invocation.ts";

export interface RefUpdate {
  ref: string;
  /** Absent when the ref is deleted. */
  to?: string;
}

const update = (ref = UNKNOWN, to = UNKNOWN): RefUpdate =>
  /^(0{40}|0{64})$/.test(to) ? { ref } : { ref, to };

/** Lists the refs that are moved or deleted. Making or verifying one loses nothing. */
export function refUpdatesOf(call: Invocation): RefUpdate[] {
  const [first, second] = call.operands;
  if (!call.has("--stdin")) {
    if (first === undefined) return [];
    return [call.has("-d") ? { ref: first } : update(first, second)];
  }
  if (call.has("-z")) return [update()];
  return call.stdin.split("\n").flatMap((line) => {
    const [verb = "", ref = UNKNOWN, to] = line.split(" ").map((word) => word.replace(/^"(.*)"$/s, "$1"));
    if (verb === "delete") return { ref };
    if (verb === "update") return update(ref, to);
    return isKnown(verb) ? [] : update();
  });
}
