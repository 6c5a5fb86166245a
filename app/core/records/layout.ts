/** Where records live in a repository, and which files the gate governs. */
import { type AgentFile, agentFileAt } from "./agent-files.ts";
import { controlName } from "./control-key.ts";
import { type Files, ROOT } from "./files.ts";
import { PAUSE_PREFIX } from "./pause.ts";
import type { ControlName } from "./snapshot.ts";

export const CONFIG_PATH = `${ROOT}/config.yaml`;
/** Every name that the config may have. Trees are read by exact paths, so any other spelling is a stray file. */
export const CONFIG_PATHS = ["config", "Config", "CONFIG"].flatMap((stem) =>
  ["yaml", "yml", "YAML", "YML"].map((ending) => `${ROOT}/${stem}.${ending}`),
);
export const CORPUS_FOLDER = `${ROOT}/corpus`;
export const EXCEPTIONS_FOLDER = `${ROOT}/exceptions`;
/** How the path of a pause begins. Those on call own these too, or GitHub would wait for a maintainer. */
export const PAUSE_PATHS = `${EXCEPTIONS_FOLDER}/${PAUSE_PREFIX}`;
export const SCHEMAS_FOLDER = `${ROOT}/schemas`;
/** The name under which thymus writes a skill's record, in the skill's folder. */
export const SKILL_RECORD = "skill.yaml";

/** In the order that GitHub looks. */
export const CODEOWNERS_PATHS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

export const ACTIONS_FOLDER = ".github/actions/thymus";
export const GATE_WORKFLOW = ".github/workflows/thymus-gate.yml";
export const ISSUE_FORM_PATH = ".github/ISSUE_TEMPLATE/thymus-incident.yml";
export const RULESET_PATH = ".github/thymus-ruleset.json";

/** What to read from a tree in order to have every governed file but the agents' own. `isGoverned` then narrows it. */
export const GOVERNED_PATHS = [ROOT, ...CODEOWNERS_PATHS, ACTIONS_FOLDER, RULESET_PATH, ".github/workflows"];

/** What a machine reads of a default branch, a central one too. Incidents, traces and the corpus play no part in enforcement. */
export const ENFORCED_PATHS = [...CONFIG_PATHS, ...["policies", "skills", "exceptions"].map(fromRoot)];

export type PathKind =
  | { kind: "config" | "trace" | "corpus" | "codeowners" | "automation" }
  | { kind: "constraint" | "exam" | "exception" | "incident"; id: string }
  /** `inner` is a skill file's path from its folder. */
  | { kind: "control"; control: ControlName; inner?: string }
  /** Under `.thymus/` but never read: editor schemas, READMEs and Git's own files. */
  | { kind: "note" }
  /** Under `.thymus/`, where no record belongs. */
  | { kind: "stray" }
  | AgentFile
  | { kind: "ungoverned" };

const NOTE = /^(readme(\.\w+)?|\.git(keep|ignore|attributes)|\.ds_store|thumbs\.db)$/i;
const YAML = /\.ya?ml$/i;

export function classifyPath(path: string): PathKind {
  const [top, folder = "", ...rest] = path.split("/");
  if (top !== ROOT) return classifyOutside(path);
  const [name, ...inner] = rest;
  if (folder === "skills" && name !== undefined && inner.length > 0) {
    return { kind: "control", control: controlName("skill", name), inner: inner.join("/") };
  }
  if (NOTE.test(rest.at(-1) ?? folder)) return { kind: "note" };
  if (name === undefined) return { kind: CONFIG_PATHS.includes(path) ? "config" : "stray" };
  if (folder === "schemas" && name.endsWith(".json")) return { kind: "note" };
  if (folder === "corpus") return { kind: "corpus" };
  if (folder === "traces") return { kind: "trace" };
  if (inner.length > 0 || !YAML.test(name)) return { kind: "stray" };
  const stem = name.replace(YAML, "").normalize("NFC");
  if (folder === "constraints") return { kind: "constraint", id: stem };
  if (folder === "exams") return { kind: "exam", id: stem };
  if (folder === "exceptions") return { kind: "exception", id: stem };
  if (folder === "incidents") return { kind: "incident", id: stem };
  return folder === "policies"
    ? { kind: "control", control: controlName("policy", stem) }
    : { kind: "stray" };
}

function classifyOutside(path: string): PathKind {
  if (CODEOWNERS_PATHS.includes(path)) return { kind: "codeowners" };
  const automation =
    path === RULESET_PATH ||
    `${path}/`.startsWith(`${ACTIONS_FOLDER}/`) ||
    /^\.github\/workflows\/thymus[^/]*$/i.test(path);
  return automation ? { kind: "automation" } : (agentFileAt(path) ?? { kind: "ungoverned" });
}

export function isGoverned(path: string): boolean {
  return classifyPath(path).kind !== "ungoverned";
}

/** Tells whether a file is a skill's own record, by its path from the skill's folder. */
export function isSkillRecord(inner: string): boolean {
  return inner === SKILL_RECORD || inner === "skill.yml";
}

/** Returns where thymus writes a new control's record. One that exists may be `.yml`: use its own `path`. */
export function controlPath({ kind, key }: Pick<ControlName, "kind" | "key">): string {
  return kind === "policy" ? `${ROOT}/${key}.yaml` : `${ROOT}/${key}/${SKILL_RECORD}`;
}

export function constraintPath(id: string): string {
  return `${ROOT}/constraints/${id}.yaml`;
}

export function examPath(constraintId: string): string {
  return `${ROOT}/exams/${constraintId}.yaml`;
}

export function exceptionPath(id: string): string {
  return `${EXCEPTIONS_FOLDER}/${id}.yaml`;
}

export function incidentPath(id: string): string {
  return `${ROOT}/incidents/${id}.yaml`;
}

/** Returns the repository path of something that a record names relative to `.thymus/`. */
export function fromRoot(inner: string): string {
  return `${ROOT}/${inner.replace(/^(\.\/)+/, "")}`;
}

/** Returns the files of one version, or with a ref and `both` those of the live and the next version. */
export function filesOfControl(files: Files, name: string, which: "one" | "both" = "one"): Files {
  return new Map(
    [...files].filter(([path]) => {
      const kind = classifyPath(path);
      return kind.kind === "control" && kind.control[which === "one" ? "key" : "ref"] === name;
    }),
  );
}
