/** The processor time of the commands that read a year of evidence, Git's included. */
import { spawnSync } from "node:child_process";
import { addDays, dayOf } from "../../app/core/base/time.ts";
import { aSession, captured } from "../support/gate.ts";
import { recordsIn } from "../support/policies.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { Sandbox } from "../support/sandbox.ts";
import { atMost, median } from "./measure.ts";
import { yearOfEvidence } from "./year-of-evidence.ts";

const ROUNDS = 3;
const COMMANDS = { sync: "sync", status: "status", monitor: "monitor --dry-run", audit: "audit" };

/** The starters and the packs, since `status` runs every policy's tests. */
const SHIPPED = { ...recordsIn("app/starter"), ...recordsIn("app/starter/packs") };
const OPEN_INCIDENTS = 10;

/** Incidents whose fixes `status` rehearses, and a corpus of 2,000 calls, which it must not replay for each. */
function openIncidents() {
  const records = {};
  for (let n = 0; n < OPEN_INCIDENTS; n++) {
    const [id, command] = [`ban-${n}`, `program-${n} wipe`];
    const constraint = { constraint_id: id, version: 1, statement: `Never run \`${command}\`.` };
    const calls = Array.from({ length: 200 }, (_, call) => `cd src && git log -${call} part-${n} | head`);
    Object.assign(records, captured(command, { incident_id: `inc-${n}`, constraint_id: `${id}@1` }), {
      [`.thymus/constraints/${id}.yaml`]: constraint,
      [`.thymus/corpus/work-${n}.json`]: aSession(...calls),
    });
  }
  return records;
}

async function secondsFor(people: number) {
  const box = new Sandbox();
  try {
    const firstDay = addDays(dayOf(Date.now()), -365);
    const others = 30 - Object.keys(SHIPPED).filter((file) => file.includes("/policies/")).length;
    const { policies, evidence } = yearOfEvidence(firstDay, {
      policies: others,
      people,
      canaries: 5,
      beside: SHIPPED,
    });
    box.setTime(firstDay);
    box.initRepo(textsOf({ ...MINIMAL, ...SHIPPED, ...policies, ...openIncidents() }));
    box.setTime(new Date().toISOString());
    box.git("switch", "--orphan", "thymus/evidence");
    box.commit("Count", evidence);
    box.git("switch", "main");
    box.git("clone", "--bare", ".", "../remote.git");
    box.git("remote", "add", "origin", `${box.root}/remote.git`);
    await box.thymus(["install", "--no-agent", "--yes"]);
    const { json } = await box.json(["status"]);
    if (json.notices.length > 0 || !json.evidence) throw new Error(`Not all was read: ${json.notices}`);
    const drafted = json.attention.filter(
      ({ kind, command, reason }) => kind === "incident" && command && !reason.includes("cannot draft"),
    );
    if (drafted.length !== OPEN_INCIDENTS) throw new Error(`Only ${drafted.length} fixes were rehearsed.`);

    const timed = (line: string) => {
      const script = `TIMEFORMAT='%U %S'; time "$@" ${line} >/dev/null 2>&1`;
      const { status, stderr } = spawnSync("bash", ["-c", script, "bash", ...box.cli], {
        cwd: box.repo,
        env: box.env,
        encoding: "utf8",
      });
      if (status !== 0) throw new Error(`thymus ${line} exited ${status}`);
      const [user, system] = stderr.trim().split(" ").map(Number);
      return user + system;
    };
    const rounds = Array.from({ length: ROUNDS }, () => Object.values(COMMANDS).map(timed));
    return Object.fromEntries(
      Object.keys(COMMANDS).map((name, index) => [name, median(rounds.map((round) => round[index]))]),
    );
  } finally {
    box.dispose();
  }
}

const [few, many] = [await secondsFor(10), await secondsFor(100)];
console.log(`Seconds, for 30 policies of which 5 are canaries. The median of ${ROUNDS}.`);
const rounded = (times) =>
  Object.fromEntries(Object.entries(times).map(([name, time]) => [name, Number(time.toFixed(2))]));
console.table({ "10 people": rounded(few), "100 people": rounded(many) });
atMost("status / sync, for 100 people", many.status / many.sync, 2);
for (const name of ["status", "monitor", "audit"])
  atMost(`${name}, for ten times the evidence`, many[name] / few[name], 11);
