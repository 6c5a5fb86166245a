/** The required check, whether the App posts it as a check run or a workflow as a commit status. */
import { digestOf } from "../core/base/digest.ts";
import type { Button } from "../core/requests/buttons.ts";
import type { Annotation } from "../report/annotations.ts";

/** `neutral` and `skipped` are left out on purpose: GitHub lets both satisfy a required check. */
export type Conclusion = "success" | "failure" | "action_required";

/** A commit, and the branch that it is judged against. */
export interface CheckSubject {
  sha: string;
  base: string;
  /** For a merge group: the commit that it was built on. */
  builtOn?: string | undefined;
}

export interface Check extends CheckSubject {
  conclusion: Conclusion;
  /** Nothing is wrong with the change: it waits for people. */
  waiting: boolean;
  title: string;
  summary: string;
  annotations: Annotation[];
  /** Only a check run can show them. */
  buttons: Button[];
  /** For a change that touches nothing governed: how many of its commits the base lacked. */
  commitsAhead?: number | undefined;
}

export interface PostedCheck {
  passes: boolean;
  /** Whether posting this check would say nothing new. */
  says(check: Check): boolean;
}

/** How to read the check of many commits in one GraphQL query. */
export interface CheckQuery<Node = never> {
  /** Selects from a `Commit`. */
  fields: string;
  read(commit: Node): PostedCheck | undefined;
}

export interface Checks {
  latest(subject: CheckSubject): Promise<PostedCheck | undefined>;
  post(check: Check): Promise<void>;
  queryFor(base: string): Promise<CheckQuery>;
}

/** The App that every workflow's token acts as, on github.com. */
export const ACTIONS_APP_ID = 15368;
export const ACTIONS_APP = { id: ACTIONS_APP_ID, slug: "github-actions", name: "GitHub Actions" };

/** GitHub counts these in bytes. */
export const MAX_SUMMARY_BYTES = 65_535;

/** Names the check after its base. A check belongs to a commit, so a pass against one base would serve for another. */
export function checkName(base: string): string {
  return `thymus (${base})`;
}

/** Returns a digest that is equal for checks that say the same. */
export function fingerprintOf({
  conclusion,
  title,
  summary,
  annotations,
  buttons,
  commitsAhead,
}: Check): string {
  return digestOf({ conclusion, title, summary, annotations, buttons, commitsAhead });
}

/** Returns the base that a check's name holds. */
export function baseNamedIn(name: string): string | undefined {
  return /^thymus \((.+)\)$/.exec(name)?.[1];
}
