import { type ParsedScript, parse } from "unbash";
import { OverLimit, type Reading } from "../reading.ts";

/** Far past any real script, and short of where the parser's time grows faster than its input. */
const MOST_OPEN = 1_000;

/** Counts without regard to quotes, so it is only a guard for the parser: the walk enforces the real limit. */
function leavesTooMuchOpen(source: string): boolean {
  let [substitutions, heredocs] = [0, 0];
  for (const [token] of source.matchAll(/[$<>]\(|\$[{[]|[)}\]\n]|<<-?[ \t]*['"\\]?\w/g)) {
    if (token === "\n") heredocs = 0;
    else if (token.startsWith("<<")) heredocs++;
    else substitutions = Math.max(0, substitutions + (token.length === 1 ? -1 : 1));
    if (substitutions > MOST_OPEN || heredocs > 10 * MOST_OPEN) return true;
  }
  return false;
}

export function parseShell(source: string, reading: Reading): ParsedScript {
  reading.spend(source.length);
  if (source.length > MOST_OPEN && leavesTooMuchOpen(source)) throw new OverLimit("it nests too deeply");
  return parse(source);
}
