/** Finds the rules that a project's people have asked for already. It only reads. */
import { ThymusError } from "../../core/base/errors.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { type Config, DEFAULT_CONFIG } from "../../core/records/config.ts";
import { policySetFor, policySetOf } from "../../core/replay/in-force.ts";
import { checked, lenientControlsOf } from "../../core/suggestions/drafts.ts";
import { suggestFromCorrections } from "../../core/suggestions/from-corrections.ts";
import { ranked, withBreaks } from "../../core/suggestions/rank.ts";
import type { Findings, Suggestion } from "../../core/suggestions/suggestion.ts";
import { findRecordsRoot, findRoot } from "../../git/working-tree.ts";
import { gatherPaths, gatherSessions } from "../replay/replay.ts";
import { loadDenyLists } from "./deny-lists.ts";
import { loadInstructions } from "./instruction-files.ts";
import { loadNotes } from "./notes.ts";
import { type Here, loadLayeredSnapshot } from "../snapshots/layered-snapshot.ts";

export interface Search extends Here {
  /** Transcripts or folders of them, in place of this repository's sessions on this machine. */
  paths: readonly string[];
  onFile(done: number, total: number, file: string): void;
}

interface Project {
  root: string;
  env: NodeJS.ProcessEnv;
  governed: boolean;
  config: Config;
  inForce: PolicySet;
}

const LATEST_SESSIONS = 500;

export async function loadSuggestions(search: Search): Promise<Findings> {
  const project = await loadProject(search);
  const { root, env, config, inForce, governed } = project;
  const stated = await loadStated(project);
  const drafts = policySetFor(stated.suggestions.flatMap(lenientControlsOf), config);
  const traces =
    search.paths.length > 0 ? gatherPaths(search.paths) : gatherSessions(root, env, LATEST_SESSIONS);
  const onFile = (done: number, file: string): void => search.onFile(done, traces.files.length, file);
  const { notes, skipped } = await loadNotes(drafts, traces, { env, onFile });
  return {
    suggestions: ranked([
      ...suggestFromCorrections(notes).map((each) => checked(each, inForce, config)),
      ...stated.suggestions.map((each) => withBreaks(each, notes)),
    ]),
    sessions: new Set(notes.map(({ session }) => session)).size,
    skipped: [...stated.skipped, ...skipped],
    governed,
  };
}

/** Finds one suggestion again. Sessions are read only if it is not among those that people have written down. */
export async function loadSuggestion(search: Search, id: string): Promise<Suggestion> {
  const among = ({ suggestions }: Pick<Findings, "suggestions">) =>
    suggestions.find((each) => each.id === id);
  const found = among(await loadStated(await loadProject(search))) ?? among(await loadSuggestions(search));
  if (found) return found;
  throw new ThymusError(
    `There is no suggestion "${id}".`,
    '"thymus suggest" lists them. If you gave it transcripts, give the same ones here with --sessions.',
  );
}

async function loadProject(here: Here): Promise<Project> {
  if (findRecordsRoot(here.cwd) === undefined) {
    const config = DEFAULT_CONFIG;
    return {
      root: await findRoot(here.cwd),
      env: here.env,
      governed: false,
      config,
      inForce: policySetFor([], config),
    };
  }
  const { root, snapshot } = loadLayeredSnapshot(here);
  return { root, env: here.env, governed: true, config: snapshot.config, inForce: policySetOf(snapshot) };
}

/** Loads what people have written down. */
async function loadStated({
  root,
  env,
  inForce,
  config,
}: Project): Promise<Pick<Findings, "suggestions" | "skipped">> {
  const sources = [await loadInstructions(root), loadDenyLists(root, env)];
  return {
    suggestions: sources
      .flatMap(({ suggestions }) => suggestions)
      .map((each) => checked(each, inForce, config)),
    skipped: sources.flatMap(({ skipped }) => skipped),
  };
}
