/** A policy to fill in, for when thymus will not guess. It cannot be given to `--from` until someone writes its `match`. */
import { stringify } from "yaml";
import { placeOf } from "../traces/trace.ts";
import { actsOf, weighty } from "./acts.ts";
import { terse } from "./policy-file.ts";
import type { Violation } from "./rule.ts";

const MAX_ACTS = 4;
const MAX_LINE = 120;

const inline = (value: unknown): string =>
  stringify(value, { collectionStyle: "flow", lineWidth: 0, blockQuote: false, singleQuote: false }).trim();

export function renderSkeleton({ trace, position, vocabulary }: Violation): string {
  const call = position === "finish" ? undefined : trace.calls[position - 1];
  const acts = (call ? weighty(actsOf(call, placeOf(trace, call), vocabulary)) : [])
    .map(({ matcher }) => inline(terse(matcher)))
    .filter((line) => line.length <= MAX_LINE && !/[\p{C}\u2028\u2029]/u.test(line))
    .slice(0, MAX_ACTS);
  const subject = call
    ? [
        `    match: # what the constraint forbids${acts.length > 0 ? ", which may be narrower than what the call does:" : ""}`,
        ...acts.map((line) => `      # - ${line}`),
      ]
    : [
        "    event: finish",
        '    match: { modify: "**" }',
        "    requires:",
        "      match: # the check, as in { run: npm test }",
        "      succeeded: true",
        '      since: { modify: "**" }',
      ];
  return [
    "# Fill this in, and give it with --from.",
    "rules:",
    "  - decision: deny",
    ...subject,
    "tests:",
    "  stop: [] # calls that break the constraint",
    "  pass: [] # their neighbours, which keep it",
    "",
  ].join("\n");
}
