import { count } from "../core/base/words.ts";
import { isLockedOut } from "../core/gate/approvals/lockout.ts";
import { ACTIONS_FOLDER, CONFIG_PATH, RULESET_PATH, SCHEMAS_FOLDER } from "../core/records/layout.ts";
import type { Snapshot } from "../core/records/snapshot.ts";
import type { Flip } from "../core/replay/flips.ts";
import { plainText } from "./diagnostics.ts";

const SUMMARISED = [SCHEMAS_FOLDER, ACTIONS_FOLDER, ".thymus/constraints"];

const NEXT_STEPS = [
  "Next:",
  "  thymus replay       see what these policies would have stopped in your recent sessions",
  "  commit and merge    only what is on the default branch is enforced",
  "  thymus install      wire your agents to the hook",
  `  import ${RULESET_PATH} as a ruleset, to make the gate a required check`,
];

const LOCKED_OUT = [
  "No change to config could be approved: that takes a maintainer and a different security owner.",
  `Before you import the ruleset, name a second person under "roles" in ${CONFIG_PATH}.`,
  `If you work alone, do what --solo does: set approvals.solo to true there, delete ${RULESET_PATH}`,
  'and run "thymus init" again.',
];

export function renderInit(
  {
    fresh,
    written,
    snapshot,
    flips,
    offered,
  }: { fresh: boolean; written: string[]; snapshot: Snapshot; flips: Flip[]; offered: string[] },
  upgrade: boolean,
): string {
  const shown = new Set(
    written.map((path) => SUMMARISED.find((folder) => path.startsWith(`${folder}/`))?.concat("/") ?? path),
  );
  const sections = [
    written.length > 0
      ? [`Wrote ${count(written.length, "file")}:`, ...[...shown].map((path) => `  ${path}`)]
      : [
          upgrade
            ? "The copies are up to date."
            : 'Already set up. "thymus init --upgrade" refreshes the copies.',
        ],
  ];
  if (upgrade) sections.push(renderFlips(flips));
  if (snapshot.config.roles.maintainers.length === 0) {
    sections.push([
      `Nobody can approve a change yet. Name roles.maintainers in ${CONFIG_PATH}, then run "thymus init" again.`,
    ]);
  } else if (isLockedOut(snapshot)) sections.push(LOCKED_OUT);
  if (offered.length > 0) {
    sections.push([
      "This repository's files suggest more policies, which ask before what cannot be undone:",
      `  thymus add ${offered.join(" ")}`,
    ]);
  }
  if (fresh) sections.push(NEXT_STEPS, describeRuleset(snapshot.config.approvals.solo));
  return plainText(sections.map((lines) => lines.join("\n")).join("\n\n"));
}

function describeRuleset(solo: boolean): string[] {
  const reviews = "Every line of CODEOWNERS becomes binding, and a push dismisses approvals.";
  return [
    "The ruleset applies to every pull request. Each must be up to date, and nobody can push to the default branch,",
    `not even a release bot.${solo ? "" : ` ${reviews}`}`,
  ];
}

function renderFlips(flips: Flip[]): string[] {
  if (flips.length === 0) return ["No test, fixed incident or call in the corpus is judged differently."];
  return [
    `${count(flips.length, "verdict flips", "verdicts flip")}:`,
    ...flips.map(
      ({ file, call, quote, was, now }) =>
        `  ${was} → ${now}  ${quote}  (${file}${call ? `, call ${call}` : ""})`,
    ),
  ];
}
