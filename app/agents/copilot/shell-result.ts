/** A failed command is a "success" too. Only the last line tells, and a command still running has none. */
export function shellSucceeded(result: string): boolean | undefined {
  const exit = /exit code (-?\d+)>$/.exec(result.slice(-100).trimEnd())?.[1];
  return exit === undefined ? undefined : exit === "0";
}
