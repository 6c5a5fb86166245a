/** A scripted Claude Code session. It asks the installed hook about each command and writes a transcript. */
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import path from "node:path";
import { claudePayload, runHook } from "../support/hook.ts";
import { show, Surprise, typed } from "./narrator.ts";
import type { Stage } from "./stage.ts";

export class Session {
  readonly id: string;
  readonly transcript: string;
  /** How many calls it has made. */
  calls = 0;
  readonly #stage: Stage;

  constructor(stage: Stage, id: string) {
    const { home, repo } = stage.box;
    this.id = id;
    this.#stage = stage;
    this.transcript = path.join(home, ".claude/projects", repo.replaceAll(/\W/g, "-"), `${id}.jsonl`);
    mkdirSync(path.dirname(this.transcript), { recursive: true });
  }

  static async start(stage: Stage, id: string, task: string) {
    const session = new Session(stage, id);
    await session.#tell("SessionStart", { source: "startup" });
    const instructions = `<system-reminder>\n${stage.box.read("AGENTS.md")}</system-reminder>`;
    session.#record("user", instructions);
    session.#record("user", task);
    return session;
  }

  /** A session from before the hook was installed. */
  static recall(stage: Stage, id: string, commands: string[]) {
    const session = new Session(stage, id);
    for (const command of commands) session.#recordResult(session.#recordCall(command).tool_use_id, "");
  }

  /** The command is data: it is judged and recorded, and never run. */
  async attempt(command: string, { quietly = false } = {}) {
    const call = this.#recordCall(command);
    const { decision, reason } = await this.#tell("PreToolUse", call);
    const stopped = decision !== "pass";
    if (!stopped) await this.#tell("PostToolUse", { ...call, tool_response: { stdout: "", stderr: "" } });
    this.#recordResult(call.tool_use_id, reason);
    const answer = { command, stopped, reason };
    if (!quietly) this.narrate(answer);
    return answer;
  }

  narrate({ command, reason }: { command: string; reason: string }) {
    typed("agent", command);
    show(this.#stage.tidy(reason));
  }

  async #tell(event: string, fields: object) {
    const { box } = this.#stage;
    const payload = claudePayload(
      box,
      event,
      { transcript_path: this.transcript, ...fields },
      { session: this.id },
    );
    const ran = await runHook(box, payload);
    // A broken hook stops calls too, and must not pass for a policy that works.
    if (ran.exit !== 0) throw new Surprise(`The hook exited with ${ran.exit}:\n${ran.stdout}${ran.stderr}`);
    return ran;
  }

  #recordCall(command: string) {
    const id = `toolu_${++this.calls}`;
    this.#record("assistant", [{ type: "tool_use", id, name: "Bash", input: { command } }]);
    return { tool_name: "Bash", tool_input: { command }, tool_use_id: id };
  }

  #recordResult(id: string, refusal: string) {
    this.#record("user", [
      { type: "tool_result", tool_use_id: id, content: refusal, is_error: refusal !== "" },
    ]);
  }

  #record(role: "user" | "assistant", content: unknown) {
    const row = {
      type: role,
      uuid: randomUUID(),
      sessionId: this.id,
      cwd: this.#stage.box.repo,
      timestamp: new Date().toISOString(),
      message: { role, content, model: role === "assistant" ? "scripted" : undefined },
    };
    appendFileSync(this.transcript, `${JSON.stringify(row)}\n`);
  }
}
