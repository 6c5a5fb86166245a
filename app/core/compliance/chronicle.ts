/** One pass over a default branch's history. A change costs what it touched, however many records there are. */
import { unique } from "../base/collections.ts";
import { errorsOf } from "../base/diagnostics.ts";
import { sameJson } from "../base/json.ts";
import { decodeLossy } from "../base/text.ts";
import type { Instant } from "../base/time.ts";
import {
  type LastGood,
  type MergedControls,
  mergedControls,
  parsePolicyText,
} from "../central/compile-merged.ts";
import { canaryWaiverOf } from "../changes/waiver.ts";
import type { Arrival } from "../gate/passage.ts";
import { checkPolicy } from "../policy/check.ts";
import { configSchema } from "../records/config.ts";
import { controlName, nextKeyOf, stemOf } from "../records/control-key.ts";
import { type ControlState, SLOTS, stateIn, termsOf, versionsOf } from "../records/control-state.ts";
import type { Exception } from "../records/exception.ts";
import type { FileEdits, Files, TreeFile } from "../records/files.ts";
import { classifyPath, CONFIG_PATH } from "../records/layout.ts";
import { parseRecord } from "../records/parse-record.ts";
import { parsePart } from "../records/parse-snapshot.ts";
import type { Control } from "../records/snapshot.ts";

/** An arrival, with what it did to the files that machines read. */
export interface Landed extends Arrival {
  edits: FileEdits;
}

/** One wording of an exception. */
export interface ExceptionWording {
  record: Exception;
  by: Arrival;
  /** When it was changed or removed. */
  withdrawn?: Instant;
}

export interface Chronicle {
  latest: Arrival | undefined;
  /** What a machine that had followed the branch throughout would go by. */
  merged: MergedControls;
  /** By key, the latest change to a control's standing. One to its tests or comments vouches for nothing. */
  setBy: ReadonlyMap<string, Arrival>;
  /** Every version that there has been, by content hash. */
  versions: ReadonlyMap<string, Control>;
  grants: ExceptionWording[];
  waivers: { control: Control; reason: string; by: Arrival }[];
}

const NO_STATE: ControlState = { unreadable: [] };

/** Follows the changes, oldest first, up to a moment. */
export function chronicleOf(history: readonly Landed[], at: Instant): Chronicle {
  const tree = new RecordTree();
  const states = new Map<string, ControlState>();
  const standing = new Map<string, ExceptionWording>();
  const [setBy, versions] = [new Map<string, Arrival>(), new Map<string, Control>()];
  const [grants, waivers]: [ExceptionWording[], Chronicle["waivers"]] = [[], []];

  const noteControl = (ref: string, by: Arrival): void => {
    const [before, after] = [states.get(ref) ?? NO_STATE, stateIn(tree.filesOf(ref), ref)];
    states.set(ref, after);
    for (const slot of SLOTS) {
      const key = slot === "live" ? ref : nextKeyOf(ref);
      if (!after[slot] || !sameJson(standingOf(before[slot]), standingOf(after[slot]))) setBy.set(key, by);
    }
    for (const control of versionsOf(after)) versions.set(control.hash, control);
    const reason = canaryWaiverOf({ before, after });
    if (after.live && reason !== undefined) waivers.push({ control: after.live, reason, by });
  };
  const noteException = (id: string, by: Arrival): void => {
    const record = parsePart(tree.filesOf(id)).exceptions.get(id)?.record;
    const earlier = standing.get(id);
    if (sameJson(earlier?.record, record)) return;
    if (earlier) earlier.withdrawn = by.time;
    standing.delete(id);
    if (!record) return;
    const grant = { record, by };
    standing.set(id, grant);
    grants.push(grant);
  };

  const landed = history.filter(({ time }) => time <= at);
  for (const change of landed) {
    const touched = tree.apply(change.edits);
    for (const ref of touched.controls) noteControl(ref, change);
    for (const id of touched.exceptions) noteException(id, change);
  }
  return { latest: landed.at(-1), merged: mergedAfter(tree), setBy, versions, grants, waivers };
}

function standingOf(control: Control | undefined): unknown {
  return control && [termsOf(control), control.record.rollout, control.record.version];
}

/** Machines keep the last good text of a record that cannot be read. */
function mergedAfter(tree: RecordTree): MergedControls {
  const plain = mergedControls(tree.files, { controls: {} });
  if (plain.unrecalled.length === 0) return plain;
  const textOf = (file: TreeFile | undefined): string | undefined => file && decodeLossy(file.read());
  const config = tree.pastOf("config").findLast((file) => parseRecord(configSchema, CONFIG_PATH, file).filed);
  const lastGood: LastGood = { config: textOf(config), controls: {} };
  for (const key of plain.unrecalled) {
    const isGood = (file: TreeFile): boolean => {
      const policy = parsePolicyText(controlName("policy", stemOf(key)), textOf(file) ?? "");
      return policy !== undefined && errorsOf(checkPolicy(policy, plain.config)).length === 0;
    };
    const text = textOf(tree.pastOf(key).findLast(isGood));
    if (text !== undefined) lastGood.controls[key] = text;
  }
  return mergedControls(tree.files, lastGood);
}

/** A tree that is edited in place, and can give one record's files without looking at the others. */
class RecordTree {
  readonly files = new Map<string, TreeFile>();
  /** By a control's ref or an exception's id, which holds no slash. */
  readonly #byRecord = new Map<string, Map<string, TreeFile>>();
  /** By a policy's key, or `config`: its texts since it was last added. */
  readonly #past = new Map<string, TreeFile[]>();

  filesOf(record: string): Files {
    return this.#byRecord.get(record) ?? new Map();
  }

  pastOf(key: string): readonly TreeFile[] {
    return this.#past.get(key) ?? [];
  }

  apply(edits: FileEdits): { controls: string[]; exceptions: string[] } {
    const [controls, exceptions]: [string[], string[]] = [[], []];
    for (const [path, file] of edits) {
      put(this.files, path, file);
      const kind = classifyPath(path);
      if (kind.kind === "config") this.#remember("config", file);
      if (kind.kind === "control" && kind.control.kind === "policy") this.#remember(kind.control.key, file);
      if (kind.kind !== "control" && kind.kind !== "exception") continue;
      const record = kind.kind === "control" ? kind.control.ref : kind.id;
      (kind.kind === "control" ? controls : exceptions).push(record);
      this.#byRecord.set(record, put(this.#byRecord.get(record) ?? new Map<string, TreeFile>(), path, file));
    }
    return { controls: unique(controls), exceptions: unique(exceptions) };
  }

  #remember(key: string, file: TreeFile | null): void {
    const texts = file ? (this.#past.get(key) ?? []) : [];
    if (file) texts.push(file);
    this.#past.set(key, texts);
  }
}

function put(files: Map<string, TreeFile>, path: string, file: TreeFile | null): Map<string, TreeFile> {
  if (file) files.set(path, file);
  else files.delete(path);
  return files;
}
