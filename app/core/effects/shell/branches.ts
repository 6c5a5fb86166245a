import type { Command } from "unbash";
import { derivedFrom } from "../marks.ts";
import type { Fork } from "./scope.ts";
import { type Shell, subshellOf } from "./shell.ts";

/** They change state that branches do not hand back, so they are read once, in the shell itself. */
const READ_ONCE = /^(pushd|popd|set|shift|local|declare|typeset|trap|eval)$/;

/** Reads alternatives of which at most one runs, each from the same state. Returns their outputs. */
export function readEach<T>(
  alternatives: T[],
  shell: Shell,
  exhaustive: boolean,
  read: (alternative: T, shell: Shell) => string,
): string[] {
  const shells = alternatives.map((alternative) => ({ alternative, inner: subshellOf(shell) }));
  const outputs = shells.map(({ alternative, inner }) => {
    inner.scope.hidden = shell.scope.hidden;
    return read(alternative, inner);
  });
  shell.scope.merge(
    shells.map(({ inner }) => inner.scope),
    exhaustive,
  );
  return outputs;
}

/** Only the first: to pair the values of two forks could give a path that no run gives. */
function forkUsedBy({ name, pos, end }: Command, { scope, source, reading }: Shell): Fork | undefined {
  if (!scope.hasForks || !reading.canAfford(end - pos) || READ_ONCE.test(name?.value ?? "")) return undefined;
  reading.spend(end - pos);
  for (const [, variable = ""] of source.slice(pos, end).matchAll(/\$\{?(\w+)/g)) {
    const fork = scope.assigned(variable)?.fork;
    if (fork) return fork;
  }
  return undefined;
}

/** Reads a command once for each value that earlier branches may have given its variables. */
export function readForked(command: Command, shell: Shell, read: (shell: Shell) => string): string {
  const fork = forkUsedBy(command, shell);
  if (!fork) return read(shell);
  const outputs = readEach(fork, shell, true, (outcome, inner) => {
    inner.scope.assume(fork, outcome);
    return read(inner);
  });
  return new Set(outputs).size === 1 ? (outputs[0] ?? "") : derivedFrom(...outputs);
}
