/** The client's own lines come after the command's output. A command that succeeds has none of these. */
const FAILURE_LINE = /^(Exit Code: -?[1-9]|Signal: (?!\(none\))|Command was (automatically )?cancelled)/m;
const TRAILER_LENGTH = 300;

export function shellSucceeded(result: string): boolean {
  return !FAILURE_LINE.test(result.slice(-TRAILER_LENGTH));
}
