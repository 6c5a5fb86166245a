import { atifV1 } from "../core/traces/formats/atif-v1.ts";
import { atifV2 } from "../core/traces/formats/atif-v2.ts";
import { chat } from "../core/traces/formats/chat.ts";
import { openHands } from "../core/traces/formats/openhands.ts";
import { readAs } from "../core/traces/read.ts";
import type { TraceReadResult, ReadOptions } from "../core/traces/source.ts";
import { sweAgent } from "../core/traces/formats/swe-agent.ts";
import { AGENTS } from "./agents.ts";
import { AGENT_NAMES } from "./hook-event.ts";
import { openCodeTranscript } from "./opencode/transcript.ts";

const TRANSCRIPTS = AGENT_NAMES.map((agent) => AGENTS[agent].transcripts.format);
/** Chat messages come last, because several other formats hold some. */
const FORMATS = [atifV1, atifV2, ...TRANSCRIPTS, openCodeTranscript, sweAgent, openHands, chat];

const EXPECTED =
  "thymus reads ATIF, OpenAI chat messages, and the logs of Claude Code, Codex, Gemini CLI, Copilot, Cursor, OpenCode, SWE-agent, mini-swe-agent and OpenHands.";

/** Reads a trace in any known format, told by its content. Bad input gives diagnostics, never an exception. */
export function readTraces(file: string, bytes: Uint8Array, options?: ReadOptions): TraceReadResult {
  return readAs(FORMATS, EXPECTED, file, bytes, options);
}
