/** Canaries with a known false-block rate, and a monitor that looks at each of them every day. */
import { seededRandom } from "../../app/core/base/random.ts";
import { addDays } from "../../app/core/base/time.ts";
import { analyseCanary } from "../../app/core/evidence/canary.ts";
import { aRow } from "./evidence.ts";
import { aCanary, POLICY } from "./gate.ts";
import { snapshotOf } from "./records.ts";

const snapshot = snapshotOf({ [POLICY]: aCanary() });
const control = snapshot.controls.get("policies/no-force-push");
const { max_false_block_rate: limit, confidence } = snapshot.config.canary;

/** `multiple` is of the default limit. Advice to roll back is ignored, so that every run has every chance of promotion. */
export function simulateCanaries({ multiple, runs, callsPerDay = 500, days = 60 }) {
  const random = seededRandom(`canary ${multiple} ${callsPerDay}`);
  const dates = Array.from({ length: days }, (_, index) => addDays("2026-01-01", index));
  const all = Array.from({ length: runs }, () => {
    const run = { promotedAt: Infinity, rolledBack: false, believed: false };
    const rows = [];
    for (const day of dates) {
      let wrong = 0;
      for (let call = 0; call < callsPerDay; call++) if (random() < multiple * limit) wrong += 1;
      rows.push(aRow(control, { day, calls: callsPerDay, sessions: 10, wrong }));
      const { verdict, belief, calls } = analyseCanary(control, snapshot, { rows });
      run.believed ||= belief >= confidence;
      run.rolledBack ||= verdict === "roll_back";
      if (verdict === "promote") return { ...run, promotedAt: calls };
    }
    return run;
  });
  const share = (holds) => all.filter(holds).length / runs;
  return {
    promotedBy10000: share(({ promotedAt }) => promotedAt <= 10_000),
    promoted: share(({ promotedAt }) => promotedAt < Infinity),
    rolledBack: share(({ rolledBack }) => rolledBack),
    /** What the belief alone would have promoted. */
    believed: share(({ believed }) => believed),
  };
}
