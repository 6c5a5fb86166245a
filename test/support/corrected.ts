/** Claude Code sessions in which a person corrects the agent. */
import { claude } from "./sessions.ts";

const REJECTED = "The user doesn't want to proceed with this tool use.";
let calls = 0;

type Act = string | [tool: string, input: object];

export function ran(act: Act, result = "", failed = false): object[] {
  const [tool, input] = typeof act === "string" ? ["Bash", { command: act }] : act;
  const id = `c${++calls}`;
  return [claude.call(id, tool, input), claude.result(id, result, failed)];
}

export const refused = (act: Act, words?: string) =>
  ran(act, words ? `${REJECTED} the user said:\n${words}` : REJECTED, true);

export const said = (words: string) => [claude.user(words)];

export const interrupted = (act: Act, words: string) => [
  ...ran(act),
  ...said("[Request interrupted by user]"),
  ...said(words),
];

export const sessionIn = (cwd: string, sessionId: string, rows: object[]) =>
  [claude.user("Go on."), ...rows].map((row) => ({ ...row, cwd, sessionId }));
