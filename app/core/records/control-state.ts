import { unique } from "../base/collections.ts";
import { canonicalJson, sameJson } from "../base/json.ts";
import { nextKeyOf } from "./control-key.ts";
import type { Files } from "./files.ts";
import type { InlineTest } from "./inline-test.ts";
import { filesOfControl } from "./layout.ts";
import { parsePart } from "./parse-snapshot.ts";
import { leewayOf, type Rule } from "./rule.ts";
import type { Control, Snapshot, UnreadableControl } from "./snapshot.ts";

/** Everything that one tree has under one control's name. */
export interface ControlState {
  live?: Control;
  next?: Control;
  unreadable: UnreadableControl[];
}

export const SLOTS = ["live", "next"] as const;

type Controls = Pick<Snapshot, "controls"> & Partial<Pick<Snapshot, "unreadable">>;

/** Gathers what a tree has under one ref. */
export function stateOf({ controls, unreadable = [] }: Controls, ref: string): ControlState {
  return {
    live: controls.get(ref),
    next: controls.get(nextKeyOf(ref)),
    unreadable: unreadable.filter((control) => control.ref === ref),
  };
}

/** Parses the one control, not the whole tree. */
export function stateIn(files: Files, ref: string): ControlState {
  return stateOf(parsePart(filesOfControl(files, ref, "both")), ref);
}

export function versionsOf({ live, next }: ControlState): Control[] {
  return [live, next].filter((control) => control !== undefined);
}

/** Lists the rules of both versions. A skill has none. */
export function rulesOfVersions(state: ControlState): Rule[] {
  return versionsOf(state).flatMap((each) => (each.kind === "policy" ? each.record.rules : []));
}

export function isEnabled(control: Control): boolean {
  return control.record.rollout.stage !== "disabled";
}

/** Picks the version that replay judges by: the next one if it `acts`, or else the live one if that does. */
export function inForce(state: ControlState, acts = isEnabled): Control | undefined {
  return versionsOf(state).findLast(acts);
}

/** Lists the version in force of each control that has one. */
export function versionsInForce(snapshot: Controls, acts = isEnabled): Control[] {
  const refs = unique([...snapshot.controls.values()].map(({ ref }) => ref));
  return refs.flatMap((ref) => inForce(stateOf(snapshot, ref), acts) ?? []);
}

/** Picks the version in force, or a disabled one if there is no other. */
export function candidateOf(snapshot: Controls, ref: string): Control | undefined {
  const state = stateOf(snapshot, ref);
  return inForce(state) ?? state.live ?? state.next;
}

/** Returns what a control does and for whom, apart from its rollout. Tests, comments and credits are left out. */
export function termsOf({ hash, record }: Control): unknown {
  const leeway = "rules" in record ? record.rules.map(leewayOf) : [];
  return [hash, record.reach, record.expires_at, record.owner, leeway];
}

/** Tells whether the two states act alike on every machine. */
export function sameStanding(a: ControlState, b: ControlState): boolean {
  const standingOf = (state: ControlState): unknown => [
    SLOTS.map((slot) => state[slot] && [termsOf(state[slot]), state[slot].record.rollout]),
    state.unreadable.map(({ key, raw }) => [key, raw]),
  ];
  return sameJson(standingOf(a), standingOf(b));
}

export interface StatedTest {
  expected: "stop" | "warn" | "pass";
  test: InlineTest;
  /** Equal for the same call, whatever is expected of it. */
  call: string;
  /** Equal for the same call with the same expectation. */
  key: string;
}

/** Returns a key that identifies a test. A bare string and `{run: …}` are the same test. */
export function callKey(test: InlineTest): string {
  return canonicalJson(typeof test === "string" ? { run: test } : test);
}

/** Returns a key that identifies a test together with what is expected of it. */
export function testKey({ expected, test }: Pick<StatedTest, "expected" | "test">): string {
  return `${expected} ${callKey(test)}`;
}

export function testsOf(...controls: (Control | undefined)[]): Map<string, StatedTest> {
  const tests = new Map<string, StatedTest>();
  for (const control of controls) {
    if (control?.kind !== "policy") continue;
    for (const expected of ["stop", "warn", "pass"] as const) {
      for (const test of control.record.tests[expected]) {
        const key = testKey({ expected, test });
        tests.set(key, { expected, test, call: callKey(test), key });
      }
    }
  }
  return tests;
}
