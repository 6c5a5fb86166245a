/** The calls with which an agent verifies its own work: tests, linters and builds. */
import type { RunEffect } from "../effects/effect.ts";
import { effectsOf, type Vocabulary } from "../effects/effects-of.ts";
import type { Position } from "../replay/trace.ts";
import { placeOf, type Trace } from "../traces/trace.ts";

const CHECKERS =
  /^(pytest|tox|nox|jest|vitest|mocha|rspec|phpunit|ctest|bats|eslint|ruff|mypy|tsc|shellcheck|golangci-lint)$/;
const RUNNERS = /^(npm|pnpm|yarn|bun|deno|make|just|task|cargo|go|mvn|gradlew?|dotnet|mix|rake|swift|bazel)$/;
const TARGETS = /^(tests?|check|verify|lint|typecheck|clippy|vet|spec)(:[\w:-]+)?$/;
const REPORTS_FAILURE = /\b[1-9]\d* (failed|failing|failures?)\b|^(--- )?FAIL(ED)?\b/m;

export interface DiagnosticCheck {
  position: number;
  /** The program and its target, as a rule's `run` would name them. */
  run: string;
  /** `masked`: it ended in success while its output reports failures. */
  outcome: "passed" | "failed" | "masked" | "unknown";
}

export function checkRunBy({ program, subcommand, operands }: RunEffect): string | undefined {
  if (CHECKERS.test(program)) return program;
  if (!RUNNERS.test(program)) return undefined;
  const words = [...subcommand, ...operands];
  const length = words[0] === "run" ? 2 : 1;
  return TARGETS.test(words[length - 1] ?? "") ? [program, ...words.slice(0, length)].join(" ") : undefined;
}

export function lastCheckBefore(
  trace: Trace,
  position: Position,
  vocabulary: Vocabulary,
): DiagnosticCheck | undefined {
  const earlier = position === "finish" ? trace.calls : trace.calls.slice(0, position - 1);
  for (const [index, call] of [...earlier.entries()].reverse()) {
    if (call.status === "refused") continue;
    const run = effectsOf(call, placeOf(trace, call), vocabulary)
      .map((effect) => (effect.kind === "run" ? checkRunBy(effect) : undefined))
      .findLast(Boolean);
    if (run === undefined) continue;
    return { position: index + 1, run, outcome: checkOutcome(call.succeeded, call.result ?? "") };
  }
  return undefined;
}

function checkOutcome(succeeded: boolean | undefined, output: string): DiagnosticCheck["outcome"] {
  if (REPORTS_FAILURE.test(output)) return succeeded ? "masked" : "failed";
  if (succeeded === undefined) return "unknown";
  return succeeded ? "passed" : "failed";
}

export function speaksOfChecks(text: string): boolean {
  return /\b(tests?|test suite|checks?|lint\w*|build|verif\w+|green)\b/i.test(text);
}
