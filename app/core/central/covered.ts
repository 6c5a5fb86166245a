import { inheritedKey } from "../records/control-key.ts";
import { isPause } from "../records/pause.ts";
import type { Central, ControlName } from "../records/snapshot.ts";

/** Tells whether the central policy of the same name is enforced for every session of the project, with no end or exception. */
export function isCovered({ ref }: Pick<ControlName, "ref">, central: Central): boolean {
  const twin = central.controls.get(inheritedKey(ref));
  if (!twin) return false;
  const { rollout, expires_at: expiry } = twin.record;
  const isWhole =
    Object.keys(rollout.scope ?? {}).length === 0 && twin.inherited?.exceptions.every(isPause) === true;
  return rollout.stage === "enforced" && isWhole && expiry === undefined;
}
