import { configSchema } from "./config.ts";
import { constraintSchema } from "./constraint.ts";
import { examSchema } from "./exam.ts";
import { exceptionSchema } from "./exception.ts";
import { incidentSchema } from "./incident.ts";
import { policySchema } from "./policy.ts";
import { skillSchema } from "./skill.ts";
import { skillTestSchema } from "./skill-test.ts";

/** Each kind of record: its schema, and how many folders below `.thymus/` its files lie. */
export const KINDS = {
  config: { schema: configSchema, depth: 0 },
  constraint: { schema: constraintSchema, depth: 1 },
  exam: { schema: examSchema, depth: 1 },
  exception: { schema: exceptionSchema, depth: 1 },
  incident: { schema: incidentSchema, depth: 1 },
  policy: { schema: policySchema, depth: 1 },
  skill: { schema: skillSchema, depth: 2 },
  "skill-test": { schema: skillTestSchema, depth: 3 },
} as const;

export type RecordKind = keyof typeof KINDS;
