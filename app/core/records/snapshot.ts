import type { Diagnostic, Location } from "../base/diagnostics.ts";
import type { Config } from "./config.ts";
import type { Constraint } from "./constraint.ts";
import type { Exam } from "./exam.ts";
import type { Exception } from "./exception.ts";
import type { Files } from "./files.ts";
import type { Incident } from "./incident.ts";
import type { Policy } from "./policy.ts";
import type { Skill } from "./skill.ts";

/** A valid record and where it came from. */
export interface Filed<T> {
  /** From the repository's root. */
  path: string;
  record: T;
  /** Where a field stands, or else its nearest parent: `locate("rules", 0, "match")`. */
  locate(...field: (string | number)[]): Location;
}

/** How a control is named, whether or not its file can be read. */
export interface ControlName {
  kind: "policy" | "skill";
  id: string;
  /** `policies/<id>` or `skills/<id>`. A live control and its next version share it. */
  ref: string;
  /** It stands beside the live version, as `<id>.next`. */
  next: boolean;
  /** `ref`, with `.next` for a next version. Unique in a snapshot. */
  key: string;
  /** It comes from a central repository. `ref` and `key` then begin with `central/`, and `path` is a path there. */
  inherited?: {
    source: string;
    /** Those granted to this project, and the pauses, that held when the layer was made. */
    exceptions: readonly Exception[];
    /** Its true `ref`, where a hash stands in for that. For comparing, never for showing. */
    withheldRef?: string;
  };
}

export interface PolicyControl extends ControlName, Filed<Policy> {
  kind: "policy";
  /** Covers behaviour only, so that evidence survives widening and promotion. */
  hash: string;
}

export interface SkillControl extends ControlName, Filed<Skill> {
  kind: "skill";
  /** Computed from the files. The record's `content_hash` must equal it. */
  hash: string;
  /** The folder's files, by path from the folder. */
  files: Files;
}

export type Control = PolicyControl | SkillControl;

/** A control whose file is there but invalid. */
export interface UnreadableControl extends ControlName {
  path: string;
  /** The parsed YAML, where it parses at all: its stage is still obeyed. */
  raw: unknown;
}

/** What a project takes from the repository that its `extends` names. */
export interface Central {
  source: string;
  /** Absent when it has never been read. `notices` then says why. */
  commit?: string;
  /** It is on a host that this reader never asks, so trying again would not help. */
  foreign?: true;
  /** Its own, by which its policies read a call. */
  config: Config;
  /** Its global policies, and the skills that this project has approved. By key. */
  controls: ReadonlyMap<string, Control>;
  /** Its global skills that await this project's approval. */
  offered: readonly SkillControl[];
  /** Those that it has not approved either, and whose own scope names only other projects. */
  outOfScope: readonly SkillControl[];
  /** Versions that this project approved and that have been replaced since, where its history was read. */
  superseded?: readonly SkillControl[];
  /** It is private and this project is public, so nothing that it holds may be shown on GitHub. See `asConfidential`. */
  confidential?: true;
  /** What the user must hear. */
  notices: readonly string[];
}

/** The records of one tree. Invalid files are left out of the maps and reported in `diagnostics`. */
export interface Snapshot {
  /** The files it was parsed from, those outside `.thymus/` included. */
  files: Files;
  /** Whether the tree has a `.thymus/` at all. */
  present: boolean;
  /** Of an invalid file, what is valid in it, with the defaults for the rest. `diagnostics` then says so. */
  config: Config;
  constraints: ReadonlyMap<string, Filed<Constraint>>;
  /** By the id of their constraint. */
  exams: ReadonlyMap<string, Filed<Exam>>;
  incidents: ReadonlyMap<string, Filed<Incident>>;
  exceptions: ReadonlyMap<string, Filed<Exception>>;
  /** By key, in sorted order. */
  controls: ReadonlyMap<string, Control>;
  unreadable: readonly UnreadableControl[];
  /** Paths of the corpus's files, sorted. */
  corpus: readonly string[];
  diagnostics: readonly Diagnostic[];
  /** The layer above. Parsing never sets it: only a merged or base config may say what is fetched. */
  central?: Central;
}

/** Tells whether a control reaches the projects that extend its repository. */
export function isShared({ record }: Control): boolean {
  return record.reach === "global" || record.reach === "cross_user";
}

/** Tells whether a skill's files are those that its record's hash names. No other is ever delivered. */
export function isSealed(skill: SkillControl): boolean {
  return skill.hash === skill.record.content_hash;
}

export function policiesOf(snapshot: Pick<Snapshot, "controls">): PolicyControl[] {
  return [...snapshot.controls.values()].filter((control) => control.kind === "policy");
}

export function skillsOf(snapshot: Pick<Snapshot, "controls">): SkillControl[] {
  return [...snapshot.controls.values()].filter((control) => control.kind === "skill");
}

/** Lists the incidents that count, which is all but the dismissed ones. */
export function countedIncidents({ incidents }: Pick<Snapshot, "incidents">): Incident[] {
  return [...incidents.values()].map(({ record }) => record).filter(({ status }) => status !== "dismissed");
}

/** Lists the true refs of what a project inherits, for comparing with a name that the project gives. */
export function inheritedRefs(central: Central | undefined): string[] {
  return [...(central?.controls.values() ?? [])].map(({ ref, inherited }) => inherited?.withheldRef ?? ref);
}
