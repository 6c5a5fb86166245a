/** Field types that several kinds of record share. */
import * as z from "zod";
import { isNext } from "./control-key.ts";

const ID = "[\\p{L}\\p{N}][\\p{L}\\p{M}\\p{N}._-]*";
const pattern = (source: string): RegExp => new RegExp(`^${source}$`, "u");

export const text = z.string().trim().min(1);

export const id = z
  .string()
  .normalize("NFC")
  .max(100)
  .regex(pattern(ID), "Use letters, digits, dots, hyphens and underscores, as in no-force-push.")
  .refine((value) => !isNext(value), 'Leave out ".next": only the file or folder name carries it.');

export const constraintRef = z
  .string()
  .normalize("NFC")
  .regex(pattern(`${ID}@[1-9][0-9]*`), "Name a constraint and its version, as in keep-history@1.");

export const controlRef = z
  .string()
  .normalize("NFC")
  .regex(
    pattern(`(policies|skills)/${ID}`),
    "Name a control, as in policies/no-force-push or skills/migrate.",
  );

export const semver = z
  .string()
  .regex(/^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)$/, "Write three numbers, as in 1.0.0.");

export const day = z.iso.date("Write a date as YYYY-MM-DD, as in 2026-08-10. Dates are UTC.");

export const sha256Hex = z.string().regex(/^[0-9a-f]{64}$/, "Write 64 lower-case hexadecimal digits.");

export const digest = z
  .string()
  .regex(/^sha256:[0-9a-f]{64}$/, 'Write "sha256:" and 64 lower-case hexadecimal digits.');

/** A path that stays inside the folder it is relative to. */
export const innerPath = text.refine(
  (path) => !/^[/~]|^[a-z][a-z0-9+.-]*:|\\/i.test(path) && !path.split("/").includes(".."),
  'Write a relative path with forward slashes and no "..": it may not lead out of its folder or to the network.',
);

export const reach = z.enum(["task", "project", "global", "cross_user"]);

export const stage = z.enum(["disabled", "shadow", "canary", "enforced"]);

const names = z.array(text).min(1);

export const scope = z.strictObject({
  percent: z.number().min(0).max(100).optional().describe("The share of sessions, by a stable hash."),
  from: day.optional(),
  until: day.optional().describe("The last day, inclusive. After it a canary runs as shadow."),
  workspaces: names.optional().describe("Globs on the checkout's folder name, or on its path."),
  projects: names.optional().describe("Globs on the project's name."),
  users: names.optional(),
  agents: names.optional(),
  models: names.optional(),
  runtime_version: text.optional().describe("A range of thymus versions, such as >=0.2.0."),
});

/** The keys of a scope that hold globs on names. */
export const SCOPE_LISTS = ["workspaces", "projects", "users", "agents", "models"] as const;

export const rollout = z.strictObject({
  stage,
  review_by: day.optional().describe("When a canary is due for a decision. It stays in force afterwards."),
  waive_canary: text.optional().describe("Why the change that writes this is enforced at once, untried."),
  scope: scope.optional(),
});

export const proposedBy = z.strictObject({
  kind: z.enum(["agent", "human", "thymus"]),
  name: text.optional(),
  on_behalf_of: text.optional().describe("The login of the person whom an agent acts for."),
});

export type Reach = z.output<typeof reach>;
export type Stage = z.output<typeof stage>;
export type Scope = z.output<typeof scope>;
export type Rollout = z.output<typeof rollout>;
