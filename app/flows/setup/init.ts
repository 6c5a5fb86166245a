import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import { FORMAT, VERSION } from "../../core/base/version.ts";
import { isTeam } from "../../core/gate/approvals/people.ts";
import type { Stage } from "../../core/records/fields.ts";
import { changedPaths, type Edits, type Files, ROOT, withEdits } from "../../core/records/files.ts";
import { renderJsonSchemas } from "../../core/records/json-schema.ts";
import {
  classifyPath,
  CODEOWNERS_PATHS,
  CONFIG_PATH,
  GOVERNED_PATHS,
  ISSUE_FORM_PATH,
  RULESET_PATH,
  SCHEMAS_FOLDER,
} from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import { renderRecord } from "../../core/records/render.ts";
import type { Snapshot } from "../../core/records/snapshot.ts";
import { type Flip, flipsBetween } from "../../core/replay/flips.ts";
import { targetOf } from "../../disk/user-file.ts";
import { readSparseFiles, uncommittedAmong } from "../../git/committable.ts";
import { applyEdits, heldInMemory, readWorkingTree } from "../../git/working-tree.ts";
import { findDefaultBranch } from "../../machine/find-default-branch.ts";
import type { Following } from "../../report/following.ts";
import { planCodeownersLines } from "./codeowners-lines.ts";
import { followingOf, loadCentreFor, planFollowing, withoutInherited } from "./follow-centre.ts";
import { githubSetupEdits } from "./github-setup.ts";
import { forJudge } from "./interim-workflows.ts";
import { loadIgnoreExceptions, requireCheckedOut } from "./make-committable.ts";
import { withChoicesOf } from "./workflow-choices.ts";
import { PRETTIER_IGNORE, prettierEdits } from "./prettier-lines.ts";
import { loadStarters, planStarters } from "./starters.ts";
import { type EditedStarter, planRecordUpgrade } from "./upgrade-records.ts";
import { findOlderJudge, type OlderJudge } from "./upgrade-step.ts";
import { requireValid } from "../snapshots/working-snapshot.ts";
import type { ChangedCall } from "../../core/gate/proof/corpus-impact.ts";
import { type AskRightStops, settleNewStops } from "./upgrade-stops.ts";

export interface InitOptions {
  maintainers: string[];
  /** Default: the maintainers. */
  security: string[];
  solo: boolean;
  stage: Stage;
  upgrade: boolean;
  /** Whether to write the files for GitHub. An upgrade writes them only where they are in use. */
  github: boolean;
  /** The central repository to follow. */
  extends?: string;
  /** Given where a person can say which of the past calls that an upgrade stops deserve it. */
  askRightStops?: AskRightStops;
  env: NodeJS.ProcessEnv;
  now: Instant;
}

export interface Initialised {
  /** There was no config before. */
  fresh: boolean;
  written: string[];
  snapshot: Snapshot;
  flips: Flip[];
  /** Whether the repository has the files for GitHub. */
  github: boolean;
  /** Set while an upgrade's first pull request is due. The records change in the second. */
  olderJudge: OlderJudge | undefined;
  edited: EditedStarter[];
  /** The past calls for which the gate would refuse the upgrade. */
  refused: ChangedCall[];
  following: Following | undefined;
}

const LOGIN_OR_TEAM = /^[a-z\d][\w-]*(\/[\w.-]+)?$/i;

function hasConfig(files: Files): boolean {
  return [...files.keys()].some((name) => classifyPath(name).kind === "config");
}

/** Tells whether the repository has a config, on disk or left out by a sparse checkout. */
export async function isConfigured(root: string): Promise<boolean> {
  return hasConfig(readWorkingTree(root)) || hasConfig(await readSparseFiles(root, [ROOT]));
}

/** Sets thymus up in a repository. Without `upgrade` it only adds what is missing. No deleted starter comes back. */
export async function initialise(root: string, options: InitOptions): Promise<Initialised> {
  const links = linksAmong(root, [...CODEOWNERS_PATHS, PRETTIER_IGNORE]);
  const paths = [...GOVERNED_PATHS, ISSUE_FORM_PATH, PRETTIER_IGNORE, ...links.values()];
  const sparse = await readSparseFiles(root, paths);
  const onDisk = readWorkingTree(root, paths);
  const outsideRecords = new Map([...onDisk].filter(([name]) => !name.startsWith(`${ROOT}/`)));
  const found = new Map([...sparse, ...onDisk, ...heldInMemory(outsideRecords)]);
  const before = withEdits(
    found,
    new Map([...links].map(([link, target]) => [link, found.get(target) ?? ""])),
  );
  const fresh = !hasConfig(before);
  if (fresh && options.upgrade) {
    throw new ThymusError("There is nothing to upgrade here.", 'Run "thymus init" without --upgrade.');
  }

  const edits = new Map<string, NonNullable<ReturnType<Edits["get"]>> | null>();
  const add = (more: Edits, replace: (name: string) => boolean = () => false): void => {
    for (const [name, edit] of more) if (!before.has(name) || replace(name)) edits.set(name, edit);
  };
  if (fresh) edits.set(CONFIG_PATH, renderConfig(options));
  const current = parseSnapshot(withEdits(before, edits));
  const { config } = current;
  requireValid(current.diagnostics.filter(({ file }) => classifyPath(file).kind === "config"));

  const starters = loadStarters();
  const central =
    options.extends === undefined ? undefined : await loadCentreFor(root, options.extends, options.now);
  if (fresh) {
    const all = planStarters(starters, options.stage, config, options.now);
    add(central ? withoutInherited(all, starters, central) : all);
  }
  const follow = central && planFollowing(current, starters, central);
  if (follow) add(follow.edits, () => true);
  const base = await findDefaultBranch(root, options.env);
  const olderJudge = options.upgrade ? await findOlderJudge(root, base.ref) : undefined;
  const upgrade =
    options.upgrade && !olderJudge ? planRecordUpgrade(starters, current, options.now) : undefined;
  if (upgrade) add(upgrade.edits, () => true);

  const hasAutomation = [...before.keys()].some((name) => classifyPath(name).kind === "automation");
  const github = options.github && (hasAutomation || !options.upgrade);
  const appended = new Map([
    ...(github ? planCodeownersLines(before, config.roles) : []),
    ...prettierEdits(root, before),
  ]);
  add(appended, () => true);
  const setup = { defaultBranch: base.branch, solo: config.approvals.solo };
  const copies = new Map([...editorSchemas(), ...(github ? githubSetupEdits(setup) : [])]);
  const chosen = withChoicesOf(before, copies);
  // The ruleset is the user's to adapt, for instance to the App's id.
  if (options.upgrade) add(forJudge(chosen, olderJudge?.version), (name) => name !== RULESET_PATH);
  else add(chosen);

  const planned = withEdits(before, edits);
  const changed = changedPaths(before, planned);
  await requireCommitted(
    root,
    changed.filter((name) => before.has(name) && !appended.has(name) && !follow?.safe.includes(name)),
  );
  const { files: after, refused } = upgrade?.edits.size
    ? await settleNewStops(current, planned, options.askRightStops)
    : { files: planned, refused: [] };
  // Config goes last: until it is there, a repeat is still a first run, and finishes an interrupted one.
  const ordered = changed.toSorted((a, b) => Number(a === CONFIG_PATH) - Number(b === CONFIG_PATH));
  const writes = new Map(ordered.map((name) => [links.get(name) ?? name, after.get(name) ?? null]));
  await requireCheckedOut(
    root,
    [...writes.keys()],
    new Map([...sparse].filter(([name]) => !onDisk.has(name))),
  );
  const exceptions = await loadIgnoreExceptions(root, [...writes.keys()]);
  const snapshot = parseSnapshot(after);
  const flips = options.upgrade ? flipsBetween(current, snapshot) : [];
  applyEdits(root, exceptions);
  applyEdits(root, writes, found);
  const written = [...exceptions.keys(), ...writes.keys()].sort();
  const following = central && followingOf(current, snapshot, starters, central);
  const edited = upgrade?.edited ?? [];
  return { fresh, written, following, snapshot, flips, github, olderJudge, edited, refused };
}

/** Only editors read these, so each is one line, and a review folds it away. */
function editorSchemas(): [string, string][] {
  const schemas = [...renderJsonSchemas()].map(([name, text]): [string, string] => [
    `${SCHEMAS_FOLDER}/${name}`,
    `${JSON.stringify(JSON.parse(text))}\n`,
  ]);
  return [...schemas, [`${SCHEMAS_FOLDER}/.gitattributes`, "*.json linguist-generated\n"]];
}

/** Finds which of the files are links to another file of the checkout, which then gets their new lines. */
function linksAmong(root: string, names: string[]): Map<string, string> {
  const links = [...readWorkingTree(root, names)].filter(([, file]) => file.mode === "symlink");
  return new Map(
    links
      .map(([name]) => [name, path.relative(root, targetOf(path.join(root, name)))] as const)
      .filter(([, target]) => !/^(\.\.|\.git)(\/|$)/i.test(target)),
  );
}

async function requireCommitted(root: string, replaced: string[]): Promise<void> {
  const edited = await uncommittedAmong(root, replaced);
  if (edited.length === 0) return;
  throw new ThymusError(
    `This would overwrite uncommitted changes to ${series(edited)}.`,
    "Commit or discard them, and run it again. Nothing was written.",
  );
}

/** Tells whether one person would hold every role. */
export function isOnePerson(names: string[]): boolean {
  const [first, ...others] = new Set(parseOwners(names).map((name) => name.toLowerCase()));
  return first !== undefined && others.length === 0 && !isTeam(first);
}

function renderConfig({ maintainers, security, solo }: InitOptions): string {
  const roles = {
    maintainers: parseOwners(maintainers),
    security: parseOwners(security.length > 0 ? security : maintainers),
  };
  return renderRecord("config", { format: FORMAT, min_version: VERSION, roles, approvals: { solo } });
}

function parseOwners(given: string[]): string[] {
  const names = given.flatMap((each) => each.split(/[\s,]+/)).filter(Boolean);
  return names.map((name) => {
    const bare = name.replace(/^@/, "");
    if (LOGIN_OR_TEAM.test(bare)) return bare;
    throw new ThymusError(
      `"${name}" is not a GitHub login or team.`,
      "Write a login, or a team as org/team.",
    );
  });
}
