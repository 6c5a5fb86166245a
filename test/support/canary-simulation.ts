/** Canaries with a known false-block rate, and a monitor that looks at each of them every day. */
import { seededRandom } from "../../app/core/base/random.ts";
import { addDays } from "../../app/core/base/time.ts";
import { analyseCanary } from "../../app/core/evidence/canary.ts";
import { aRow } from "./evidence.ts";
import { aCanary, POLICY } from "./gate.ts";
import { snapshotOf } from "./records.ts";

const snapshot = snapshotOf({ [POLICY]: aCanary() });
const control = snapshot.controls.get("policies/no-force-push");
const { max_false_block_rate: limit } = snapshot.config.canary;

/** Every false block is labelled, and they come singly. `multiple` is of the default limit.
 * Advice to roll back is ignored, so that every run has every chance of promotion. */
export function simulateCanaries({ multiple, runs, callsPerDay = 500, days = 60 }) {
  const random = seededRandom(`canary ${multiple} ${callsPerDay}`);
  const dates = Array.from({ length: days }, (_, index) => addDays("2026-01-01", index));
  const all = Array.from({ length: runs }, () => {
    const run = { promotedAt: Infinity, rolledBack: false };
    const rows = [];
    for (const day of dates) {
      let wrong = 0;
      for (let call = 0; call < callsPerDay; call++) if (random() < multiple * limit) wrong += 1;
      rows.push(aRow(control, { day, calls: callsPerDay, sessions: 10, wrong }));
      const { verdict, calls } = analyseCanary(control, snapshot, { rows });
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
  };
}

/**
 * A team in which nobody labels, with a 20% cohort. Each person has two sessions a day, of 50 calls on average. Matches
 * come in bursts of geometric size within a session. `contested` is the share of the false blocks in the cohort that
 * people override: stop by stop, or with `wholeBursts` all of a burst or none. A right rule is never overridden.
 */
export function simulateTeams({
  multiple = 0,
  right = 0,
  burst,
  contested = 0,
  wholeBursts = false,
  people = 10,
  runs,
  days = 60,
}) {
  const random = seededRandom(`team ${multiple} ${right} ${burst} ${contested} ${wholeBursts} ${people}`);
  const geometric = (mean) => 1 + Math.floor(Math.log(1 - random()) / Math.log(1 - 1 / mean));

  function work(row) {
    const calls = geometric(50);
    row.sessions += 1;
    row.calls += calls;
    for (let call = 0; call < calls; call++) {
      const draw = random() * burst;
      if (draw >= multiple * limit + right) continue;
      const [size, objects] = [geometric(burst), random() < contested];
      for (let stop = 0; stop < size; stop++) {
        const isContested = draw < multiple * limit && (wholeBursts ? objects : random() < contested);
        if (!row.inCohort) row.unlabelled += 1;
        else row[isContested ? "disputed" : "uncontested"] += 1;
      }
    }
  }

  function dayOfOne(day, writer) {
    const zero = { day, writer, sessions: 0, calls: 0, unlabelled: 0, disputed: 0, uncontested: 0 };
    const [inside, outside] = [true, false].map((inCohort) => ({ ...zero, inCohort }));
    for (let session = 0; session < 2; session++) work(random() < 0.2 ? inside : outside);
    return [inside, outside].filter(({ calls }) => calls > 0).map((fields) => aRow(control, fields));
  }

  const all = Array.from({ length: runs }, () => {
    const rows = [];
    let rolledBack = false;
    for (let day = 1; day <= days; day++) {
      const date = addDays("2026-01-01", day);
      for (let person = 0; person < people; person++) rows.push(...dayOfOne(date, String(person)));
      const { verdict } = analyseCanary(control, snapshot, { rows });
      rolledBack ||= verdict === "roll_back";
      if (verdict === "promote") return { promotedOn: day, rolledBack };
    }
    return { rolledBack };
  });
  const promoted = all.flatMap(({ promotedOn }) => promotedOn ?? []).sort((a, b) => a - b);
  return {
    promoted: promoted.length / runs,
    medianDay: promoted[Math.floor(promoted.length / 2)],
    rolledBack: all.filter(({ rolledBack }) => rolledBack).length / runs,
  };
}
