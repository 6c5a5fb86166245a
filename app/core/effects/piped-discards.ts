/** Discards that take two steps, neither of which is one by itself. */
import { type UncommittedChanges, EVERYTHING } from "./discards.ts";
import { type Effect, hasFlag, type RunEffect } from "./effect.ts";

const isGit = ({ program, subcommand }: RunEffect, names: RegExp): boolean =>
  program === "git" && names.test(subcommand.join(" "));

/** Sets `discards` on `git show REV:file > file` and on `git diff | git apply -R`. The call began in `cwd`. */
export function markPipedDiscards(effects: readonly Effect[], cwd: string): void {
  const mark = (run: RunEffect, changes: Omit<UncommittedChanges, "of">): void => {
    run.discards = [...(run.discards ?? []), { of: "changes", ...changes, folder: run.cwd ?? cwd }];
  };
  let replaced: Set<string> | undefined;
  let last: RunEffect | undefined;
  for (const effect of effects) {
    if (effect.kind === "read" && effect.by && isGit(effect.by, /^(show|cat-file)$/)) {
      replaced ??= replacedWithNoCopy(effects);
      if (replaced.has(effect.path)) mark(effect.by, { pathspecs: [effect.path] });
    }
    if (effect.kind !== "run") continue;
    if (last?.masked && isGit(last, /^diff$/) && reversesInput(effect)) mark(last, changesShownBy(last));
    last = effect;
  }
}

/** To try an old version, agents copy the file aside first, and later copy it back. */
function replacedWithNoCopy(effects: readonly Effect[]): Set<string> {
  const replaced = new Set(
    effects.flatMap((each) => (each.kind === "write" && each.replaces ? each.path : [])),
  );
  for (const each of effects)
    if (each.kind === "read" && /^(cp|mv)$/.test(each.by?.program ?? "")) replaced.delete(each.path);
  return replaced;
}

function reversesInput(run: RunEffect): boolean {
  const applies = isGit(run, /^apply$/) || run.program === "patch";
  const readsInput =
    run.operands.every((operand) => /^(-|\/dev\/(stdin|fd\/\d+))$/.test(operand)) &&
    !hasFlag(run, "-i", "--input");
  return (
    applies &&
    readsInput &&
    hasFlag(run, "-R", "--reverse") &&
    !hasFlag(run, "--check", "--cached", "--stat", "--dry-run")
  );
}

/** A diff between revisions holds no uncommitted change, and as pathspecs their names match nothing. */
function changesShownBy({ operands, partial }: RunEffect): Omit<UncommittedChanges, "of"> {
  const paths = operands.filter((operand) => operand !== "HEAD");
  return { pathspecs: partial || paths.length === 0 ? [EVERYTHING] : paths };
}
