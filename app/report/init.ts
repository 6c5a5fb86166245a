import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { groupBy } from "../core/base/collections.ts";
import { VERSION } from "../core/base/version.ts";
import { count } from "../core/base/words.ts";
import { isLockedOut } from "../core/gate/approvals/lockout.ts";
import type { ChangedCall } from "../core/gate/proof/corpus-impact.ts";
import { describeLabel } from "../core/gate/proof/right-stops.ts";
import { ACTIONS_FOLDER, CONFIG_PATH, RULESET_PATH, SCHEMAS_FOLDER } from "../core/records/layout.ts";
import type { Snapshot } from "../core/records/snapshot.ts";
import type { Flip } from "../core/replay/flips.ts";
import { plainText } from "./diagnostics.ts";
import { describeFollowing, type Following } from "./following.ts";

interface Written {
  written: string[];
  snapshot: Snapshot;
}

interface SetUp extends Written {
  fresh: boolean;
  following?: Following;
  github: boolean;
}

interface Offers {
  /** The packs that the repository's files suggest. */
  offered: string[];
  /** The agents on this machine have just been wired. */
  installed: boolean;
}

interface Upgraded extends Written {
  flips: Flip[];
  olderJudge: { version: string; branch: string } | undefined;
  edited: { path: string; version: string; text: string; newText: string }[];
  refused: ChangedCall[];
}

const SUMMARISED = [SCHEMAS_FOLDER, ACTIONS_FOLDER, ".thymus/constraints"];

const LOCKED_OUT = [
  "No change to config could be approved: that takes a maintainer and a different security owner.",
  `Before you import the ruleset, name a second person under "roles" in ${CONFIG_PATH}.`,
  `If you work alone, do what --solo does: set approvals.solo to true there, delete ${RULESET_PATH}`,
  'and run "thymus init" again.',
];

const joined = (sections: string[][]): string =>
  plainText(sections.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n"));

/** Says what `init` has done. */
export function renderSetUp({ fresh, written, snapshot, following }: SetUp): string {
  return joined([
    listWritten(written, 'Already set up. "thymus init --upgrade" refreshes the copies.'),
    following ? describeFollowing(following, fresh) : [],
    warnOfRoles(snapshot),
  ]);
}

/** Says what is left to do after `init`, if anything. */
export function renderNextSteps({ fresh, github, snapshot }: SetUp, { offered, installed }: Offers): string {
  const packs = [
    "This repository's files suggest more policies, which ask before what cannot be undone:",
    `  thymus add ${offered.join(" ")}`,
  ];
  const next = [
    "Next:",
    "  commit and merge    only what is on the default branch is enforced",
    installed
      ? "  thymus sync         enforce it at once"
      : "  thymus install      wire your agents to the hook",
    "  thymus suggest      see what you correct most, and make it a rule",
    ...(github ? [`  import ${RULESET_PATH} as a ruleset, to make the gate a required check`] : []),
  ];
  return joined([
    offered.length > 0 ? packs : [],
    fresh ? next : [],
    fresh && github ? describeRuleset(snapshot.config.approvals.solo) : [],
  ]);
}

export function renderUpgrade({ written, snapshot, flips, olderJudge, edited, refused }: Upgraded): string {
  const first = olderJudge && [
    `This is the first of two pull requests. The Actions on ${olderJudge.branch} are those of thymus ${olderJudge.version},`,
    `which cannot read the records of ${VERSION}. Merge it, pull, and run "thymus init --upgrade" again.`,
  ];
  const machines = [
    "Once this merges, an older thymus keeps the rules that it has, takes no new ones, and withdraws governed skills.",
    `So first upgrade the App, if you run it, and have everyone install thymus ${VERSION} and run "thymus install".`,
  ];
  return joined([
    listWritten(
      written,
      olderJudge ? "The copies are written, and not merged yet." : "The copies are up to date.",
    ),
    describeFlips(flips),
    describeRefused(refused, snapshot),
    ...edited.map(describeEdited),
    warnOfRoles(snapshot),
    first ?? (written.includes(CONFIG_PATH) ? machines : []),
  ]);
}

function listWritten(written: string[], otherwise: string): string[] {
  if (written.length === 0) return [otherwise];
  const shown = new Set(
    written.map((path) => SUMMARISED.find((folder) => path.startsWith(`${folder}/`))?.concat("/") ?? path),
  );
  return [`Wrote ${count(written.length, "file")}:`, ...[...shown].map((path) => `  ${path}`)];
}

function warnOfRoles(snapshot: Snapshot): string[] {
  if (snapshot.config.roles.maintainers.length > 0) return isLockedOut(snapshot) ? LOCKED_OUT : [];
  return [
    `Nobody can approve a change yet. Name roles.maintainers in ${CONFIG_PATH}, then run "thymus init" again.`,
  ];
}

function describeRuleset(solo: boolean): string[] {
  const reviews = "Every line of CODEOWNERS becomes binding, and a push dismisses approvals.";
  return [
    "The ruleset applies to every pull request. Each must be up to date, and nobody can push to the default branch,",
    `not even a release bot.${solo ? "" : ` ${reviews}`}`,
  ];
}

function describeEdited({ path, version, text, newText }: Upgraded["edited"][number]): string[] {
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  const [from, to] = [`a/${path}`, `b/${path}`];
  return [
    `You have changed ${path}, so it is left as it is. This would make it the starter's ${version}:`,
    createTwoFilesPatch(
      from,
      to,
      text.replaceAll("\r", ""),
      newText,
      undefined,
      undefined,
      options,
    ).trimEnd(),
  ];
}

function describeRefused(stops: ChangedCall[], { controls }: Snapshot): string[] {
  if (stops.length === 0) return [];
  return [
    `The gate will refuse this until a person has judged ${count(stops.length, "new stop")}. List the right ones under`,
    "tests.right_stops, and give the rule an exception for any that is wrong.",
    ...[...groupBy(stops, ({ key }) => key)].flatMap(([key, own]) => [
      `  In ${controls.get(key)?.path}:`,
      ...own.map((stop) => `    - ${describeLabel(stop)} # ${stop.quote}`),
    ]),
  ];
}

function describeFlips(flips: Flip[]): string[] {
  if (flips.length === 0) return ["No test, fixed incident or call in the corpus is judged differently."];
  return [
    `${count(flips.length, "verdict flips", "verdicts flip")}:`,
    ...flips.map(
      ({ file, call, quote, was, now }) =>
        `  ${was} → ${now}  ${quote}  (${file}${call ? `, call ${call}` : ""})`,
    ),
  ];
}
