import { count, series } from "../core/base/words.ts";
import { describeRollout } from "../core/changes/describe.ts";
import type { Rollout } from "../core/records/fields.ts";
import { plainText } from "./diagnostics.ts";

export interface ListedPack {
  name: string;
  description: string;
  /** The repository has a policy of this name. */
  added: boolean;
  /** The file that suggests it. */
  suggested_by: string | null;
}

export interface AddedPacks {
  added: string[];
  /** Those of which the repository already had a policy. */
  kept: string[];
  written: string[];
  rollout: Rollout;
}

/** Renders the list of packs, with a mark on those that are added or suggested. */
export function renderPacks(packs: readonly ListedPack[]): string {
  const width = Math.max(...packs.map(({ name }) => name.length)) + 2;
  const lines = packs.flatMap(({ name, description, added, suggested_by: file }) => {
    const mark = added ? "Added." : file && `Suggested by ${file}.`;
    return [name.padEnd(width) + description, ...(mark ? [" ".repeat(width) + mark] : [])];
  });
  const wanted = packsToOffer(packs);
  const next =
    wanted.length > 0
      ? `To add the suggested ones, run: thymus add ${wanted.join(" ")}`
      : "To add one, run: thymus add PACK";
  return plainText([...lines, "", next].join("\n"));
}

/** Names the packs that the repository's files suggest, and that it lacks. */
export function packsToOffer(packs: readonly ListedPack[]): string[] {
  return packs.filter(({ added, suggested_by: file }) => !added && file !== null).map(({ name }) => name);
}

/** Renders what `add` wrote, and what is left to do. */
export function renderAddedPacks({ added, kept, written, rollout }: AddedPacks): string {
  const sections = kept.map((name) => [
    `There is already a policy ${name}, which is kept as it is.`,
    `To add the pack afresh, delete that file first. To raise a merged one's stage, run: thymus promote ${name}`,
  ]);
  if (added.length > 0) {
    const waiver = rollout.waive_canary
      ? ["Skipping the canary needs a maintainer and a security owner."]
      : [];
    sections.push(
      [`Added ${series(added)} as ${describeRollout(rollout, "policy")}.`, ...waiver],
      [`Wrote ${count(written.length, "file")}:`, ...written.map((path) => `  ${path}`)],
      [
        "Next:",
        "  thymus replay       see what would have been asked in your recent sessions",
        "  commit and merge    only what is on the default branch is enforced",
      ],
    );
  }
  return plainText(sections.map((lines) => lines.join("\n")).join("\n\n"));
}
