/** The records of an organisation that has used thymus for years, and one more fix to judge. */
import { aCanary, aRule, captured } from "../support/gate.ts";
import { recordsIn } from "../support/policies.ts";
import { aPolicy, MINIMAL } from "../support/records.ts";

/** A fifth each: on other programs, on programs that real sessions do use, on paths, on hosts and on tools. */
function subjectOf(n: number) {
  const task = `${n % 2 ? "git" : "npm"} task-${n}`;
  return [
    { match: { run: `program-${n} deploy`, flags: ["--force"] }, stop: `program-${n} deploy --force` },
    { match: { run: task }, stop: task },
    { match: { write: [`services/part-${n}/**`] }, stop: `touch services/part-${n}/a` },
    { match: { fetch: [`*.host-${n}.example`] }, stop: `curl https://a.host-${n}.example` },
    { match: { tool: [`server-${n}/*`] }, stop: { tool: `mcp__server-${n}__drop` } },
  ][n % 5];
}

/** The six starters are among the policies. Each incident is resolved, and has a trace. */
export function largeRecords({ policies, incidents }: { policies: number; incidents: number }) {
  const records = { ...MINIMAL, ...recordsIn("app/starter") };
  const fixes = [];
  for (let n = 0; n < policies - 6; n++) {
    const { match, stop } = subjectOf(n);
    const policy = aPolicy({
      policy_id: `policy-${n}`,
      origin: { incident_ids: [] },
      rules: [aRule("rule", match)],
      tests: { stop: [stop], pass: ["git status"] },
    });
    records[`.thymus/policies/policy-${n}.yaml`] = policy;
    if (typeof stop === "string") fixes.push({ policy, stop });
  }
  for (let n = 0; n < incidents; n++) {
    const { policy, stop } = fixes[n % fixes.length];
    policy.origin.incident_ids.push(`inc-${n}`);
    Object.assign(
      records,
      captured(`cd . && ${stop} # ${n}`, { incident_id: `inc-${n}`, status: "resolved" }),
    );
  }
  return records;
}

/** An incident and its fix. The rule is on a program that real sessions use, so many of their calls reach it. */
export function oneMoreFix() {
  const command = "pip install --break-system-packages requests";
  return {
    ...captured(command, { incident_id: "inc-new", status: "mitigated" }),
    ".thymus/policies/system-packages.yaml": aCanary({
      policy_id: "system-packages",
      origin: { incident_ids: ["inc-new"] },
      rules: [aRule("break", { run: "pip install", flags: ["--break-system-packages"] })],
      tests: { stop: [command], pass: ["pip install requests"] },
    }),
  };
}
