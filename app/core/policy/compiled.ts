/** The compiled form of a policy: plain JSON, which the hook reads without a schema or a YAML parser. */
import type { JsonObject } from "../base/json.ts";
import type { Day, Instant } from "../base/time.ts";
import type { Effect } from "../effects/effect.ts";
import type { ControlName } from "../records/snapshot.ts";
import type { CompiledRollout } from "./rollout.ts";
import type { SqlKind } from "./sql-engine.ts";

export type Decision = "warn" | "ask" | "deny";

export type Subject = Exclude<Effect["kind"], "unknown">;

/** What a matcher asks of a program. `match-run.ts` must have a test for each field. */
export interface ProgramConditions {
  /** For each alternative, globs on the program and on the words after it. */
  run?: string[][];
  args?: string[];
  onlyArgs?: string[];
  options?: [name: string, globs: string[]][];
  env?: [name: string, globs: string[]][];
  flags?: string[];
  allFlags?: string[];
  withoutFlags?: string[];
  codeFrom?: "fetch";
  pipedTo?: string[];
  background?: boolean;
}

/** What a matcher asks of the effect itself, or of its call. `match.ts` must have a test for each field. */
export interface EffectConditions {
  paths?: string[] | "outside";
  wipes?: string[];
  within?: string[];
  hosts?: string[];
  tools?: string[];
  content?: string;
  recursive?: boolean;
  scratch?: boolean;
  reveals?: boolean;
  sql?: SqlKind[];
  cwd?: string[] | "outside";
}

/** What a matcher asks that the call's text cannot settle. `match-facts.ts` must have a test for each field. */
export interface FactConditions {
  branch?: string[];
  pushes?: string[];
  exists?: boolean;
  tracked?: boolean;
  adds?: string;
  removes?: string;
  becomes?: string;
  commits?: string[];
  text?: string;
  loses?: "others" | "any" | "unsaved" | "nothing";
}

/** Every glob has had its braces expanded. A watch's key is a digest of this, so a field keeps its name and form. */
export interface CompiledMatcher extends ProgramConditions, EffectConditions, FactConditions {
  /** The kinds of effect that it is about. Empty when its keys contradict each other. */
  subjects: Subject[];
  /** It has one of the `FactConditions`. */
  needsFacts?: true;
}

/** Something that a session's history keeps track of. */
export interface Watch {
  /** A digest of the other fields, so that rewording a rule does not lose a running session's history. */
  key: string;
  match: CompiledMatcher[];
  except?: CompiledMatcher[];
  succeeded?: boolean;
  result?: string;
  since?: CompiledMatcher[];
  /** It is kept for each path. */
  samePath?: true;
}

interface RuleBase {
  id: string;
  decision: Decision;
  message: string;
  /** How far an approval reaches, beyond the call that it was given for. */
  remember?: "folder" | "session";
  /** Its stops cannot be overridden. */
  locked?: true;
  /** With `facts`, only where the call itself plainly matches. */
  askOnUnknown?: true | "facts";
  requires?: Watch;
  /** The last day of this project's exception from the rule. */
  exceptedUntil?: Day;
  pausedUntil?: Instant;
}

export interface CallRule extends RuleBase {
  event: "call";
  match: CompiledMatcher[];
  except?: CompiledMatcher[];
  schema?: JsonObject;
}

export interface FinishRule extends RuleBase {
  event: "finish";
  /** The rule applies only to a session that has done this. */
  after?: Watch;
}

export type CompiledRule = CallRule | FinishRule;

export interface CompiledPolicy extends Pick<ControlName, "id" | "ref" | "key" | "next"> {
  version: string;
  hash: string;
  /** The central repository, for a policy that is inherited. */
  source?: string;
  rollout: CompiledRollout;
  context?: string;
  rules: CompiledRule[];
}

export function watchesOf(rule: CompiledRule): Watch[] {
  const after = rule.event === "finish" ? rule.after : undefined;
  return [after, rule.requires].filter((watch) => watch !== undefined);
}
