/** A skill's update, as its difference from the live version. GitHub shows a next version as all new files. */
import { structuredPatch } from "diff";
import { count, series } from "../base/words.ts";
import { isSkillContent } from "../records/content-hash.ts";
import { changedPaths, type Files } from "../records/files.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { redactText } from "../redaction/secrets.ts";
import { readableText } from "../skills/content.ts";
import { type Changes, newBehaviour } from "./changes.ts";
import { widerPermissions, widerScope } from "./permissions.ts";

export interface SkillDiff {
  /** What is compared, and the change in permissions. */
  summary: string;
  /** A unified diff. */
  lines: string[];
}

/** Diffing is quadratic in the number of edits. */
const MAX_EDITS = 2_000;

export function skillDiffsOf({ controls }: Changes): SkillDiff[] {
  return controls.flatMap((change) =>
    newBehaviour(change).flatMap((skill) => {
      const { live } = change.before;
      return live?.kind === "skill" && skill.kind === "skill" ? diffOf(live, skill) : [];
    }),
  );
}

function diffOf(live: SkillControl, skill: SkillControl): SkillDiff {
  const [before, after] = [contentOf(live), contentOf(skill)];
  const changed = changedPaths(before, after);
  const files = changed.length > 0 ? `It changes ${count(changed.length, "file")}.` : "It changes no file.";
  const [was, now] = [live.record, skill.record];
  const gains = [...widerPermissions(was, now), ...widerScope(was, now)].map(({ phrase }) => phrase);
  const losses = [...widerPermissions(now, was), ...widerScope(now, was)].map(({ phrase }) => phrase);
  const terms = [
    ...(gains.length > 0 ? [`The new version ${series(gains)}.`] : []),
    ...(losses.length > 0 ? [`Only the live version ${series(losses)}.`] : []),
  ];
  return {
    summary: `${skill.key} ${now.version}, against the live ${was.version}. ${files} ${terms.join(" ") || "Its permissions stay the same."}`,
    lines: changed.flatMap((name) => linesOf(name, before, after)),
  };
}

function contentOf({ files }: SkillControl): Files {
  return new Map([...files].filter(([name]) => isSkillContent(name)));
}

function linesOf(name: string, before: Files, after: Files): string[] {
  const [was, now] = [before.get(name), after.get(name)];
  const head = [`--- ${was ? `live/${name}` : "/dev/null"}`, `+++ ${now ? `new/${name}` : "/dev/null"}`];
  if (was && now && was.mode !== now.mode)
    head.push(`@@ It becomes ${now.mode === "file" ? "a plain file" : now.mode}. @@`);
  const [from, to] = [was, now].map((file) => (file ? readableText(name, file) : ""));
  if (from === undefined || to === undefined) return [...head, "@@ It is not text. @@"];
  const patch = structuredPatch(name, name, from, to, undefined, undefined, {
    context: 2,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return [...head, "@@ Too much of it changes to show here. @@"];
  return head.concat(
    patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...redactText(lines.join("\n")).split("\n"),
    ]),
  );
}
