import path from "node:path";
import { AGENTS } from "../agents/agents.ts";
import { AGENT_NAMES, type AgentName } from "../agents/hook-event.ts";
import { sha256 } from "../core/base/digest.ts";
import { asString, parseJson } from "../core/base/json.ts";
import { checkoutsAround, realPathOf, worktreesOf } from "./checkout.ts";
import { changedAt } from "./private-files.ts";
import { sessionFolderOf } from "./session-project.ts";
import { homeOf } from "./state.ts";
import { isWithin, listFiles, readHead } from "./trace-files.ts";

/** A session's folder is on its first row, unless a long paste comes before it. */
const HEAD_LENGTHS = [2 ** 13, 2 ** 20];

export interface Transcript {
  file: string;
  agent: AgentName;
  modified: number;
}

/** Finds the latest sessions that began in this checkout or one of its worktrees, newest first. */
export function findTranscripts(root: string, env: NodeJS.ProcessEnv, limit = 100): Transcript[] {
  const gitDir = checkoutsAround(root)[0]?.gitDir;
  const roots = [root, ...(gitDir === undefined ? [] : worktreesOf(gitDir))].map(realPathOf);
  const found: Transcript[] = [];
  for (const transcript of allTranscripts(env).sort((a, b) => b.modified - a.modified)) {
    if (found.length === limit) break;
    if (beganIn(roots, transcript)) found.push(transcript);
  }
  return found;
}

/** Finds the transcripts of a session's subagents, which its own may or may not refer to. */
export function findSubagentFiles({ file, agent }: Transcript): string[] {
  if (agent === "cursor") return listFiles(path.join(path.dirname(file), "subagents")).filter(isJsonLines);
  const id = agent === "gemini-cli" ? fieldAtHead(file, "sessionId") : path.basename(file, ".jsonl");
  if (!id || !/^[\w-]+$/.test(id)) return [];
  return listFiles(path.join(path.dirname(file), id)).filter(isJsonLines);
}

const isJsonLines = (file: string): boolean => file.endsWith(".jsonl");

function allTranscripts(env: NodeJS.ProcessEnv): Transcript[] {
  return AGENT_NAMES.flatMap((agent) => {
    const { transcripts } = AGENTS[agent];
    const store = path.join(AGENTS[agent].folder(homeOf(env), env), transcripts.folder);
    return listFiles(store)
      .filter((file) => transcripts.session.test(path.relative(store, file).replaceAll(path.sep, "/")))
      .map((file) => ({ file, agent, modified: changedAt(file) }));
  });
}

/** By what the file records: the names of agents' folders are lossy, so two projects can share one. */
function beganIn(roots: string[], { file, agent }: Transcript): boolean {
  const cwd = agent === "gemini-cli" || agent === "cursor" ? sessionFolderOf(file) : fieldAtHead(file, "cwd");
  if (cwd !== undefined) return path.isAbsolute(cwd) && roots.some((root) => isWithin(root, realPathOf(cwd)));
  const hash = agent === "gemini-cli" ? fieldAtHead(file, "projectHash") : undefined;
  return roots.some((root) => sha256(root) === hash);
}

function fieldAtHead(file: string, key: string): string | undefined {
  const field = new RegExp(String.raw`"${key}": ?("(?:[^"\\]|\\.){1,4096}")`);
  for (const length of HEAD_LENGTHS) {
    const quoted = field.exec(readHead(file, length))?.[1];
    if (quoted !== undefined) return asString(parseJson(quoted));
  }
  return undefined;
}
