/** Runs the hook as an agent does: the command from its settings file, through a shell. Free of vitest. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { parse } from "jsonc-parser";
import type { AgentName } from "../../app/agents/hook-event.ts";
import { AGENTS } from "../../app/agents/agents.ts";
import { loadManagedSettings } from "../../app/machine/managed-settings.ts";
import type { Ran, RunOptions, Sandbox } from "./sandbox.ts";

export interface HookOptions extends RunOptions {
  /** Whose settings to take the command from. Default: claude-code. */
  agent?: AgentName;
  /** The event's name in those settings. Default: the payload's, else the agent's before-tool event. */
  event?: string;
  project?: boolean;
  /** Take it from the settings that `install --managed` writes. */
  managed?: boolean;
  session?: string;
}

export interface HookRun extends Ran {
  reply: any; // eslint-disable-line @typescript-eslint/no-explicit-any
  decision: "deny" | "ask" | "pass";
  /** Why it was stopped. */
  reason: string;
  context?: string;
  /** The id that `override`, `label` and `capture` take. */
  event?: string;
}

export function installedCommand(
  sandbox: Sandbox,
  { agent = "claude-code", event, project, managed }: HookOptions = {},
): string {
  const layout = AGENTS[agent];
  const own = project
    ? path.join(sandbox.repo, layout.projectFile)
    : path.join(layout.folder(sandbox.home, sandbox.env), layout.userFile);
  const file = managed ? loadManagedSettings(agent, sandbox.env).path : own;
  const name = event ?? Object.keys(layout.events).find((each) => layout.events[each] === "before-tool")!;
  return parse(readFileSync(file, "utf8"))
    .hooks[name].flatMap((entry) => entry.hooks ?? [entry])
    .map((hook) => hook.command ?? hook.bash)
    .find((command) => command.includes("thymus"));
}

export async function runHook(
  sandbox: Sandbox,
  payload: object | string,
  options: HookOptions = {},
): Promise<HookRun> {
  const event = options.event ?? (payload as { hook_event_name?: string }).hook_event_name;
  const input = typeof payload === "string" ? payload : JSON.stringify(payload);
  const ran = await sandbox.run(["/bin/sh", "-c", installedCommand(sandbox, { ...options, event })], {
    ...options,
    input,
  });
  const reply = ran.stdout.trim() ? JSON.parse(ran.stdout) : undefined;
  const fields = { ...reply, ...reply?.hookSpecificOutput };
  const reason =
    fields.permissionDecisionReason ?? fields.reason ?? fields.agent_message ?? fields.followup_message;
  const unasked = reason || ran.exit === 2 ? "deny" : "pass";
  return {
    ...ran,
    reply,
    decision: fields.permissionDecision === "ask" ? "ask" : unasked,
    reason: reason ?? (ran.exit === 2 ? ran.stderr : ""),
    context: fields.additionalContext ?? fields.additional_context,
    event: reason?.match(/evt-\w+/)?.[0],
  };
}

/** A payload as Claude Code sends it. */
export function claudePayload(
  sandbox: Sandbox,
  event: string,
  fields: object = {},
  options: HookOptions = {},
) {
  const cwd = path.resolve(sandbox.repo, options.cwd ?? ".");
  return {
    session_id: options.session ?? "session-1",
    cwd,
    permission_mode: "default",
    hook_event_name: event,
    ...fields,
  };
}

/** Claude Code asks whether it may make a call. A string is a shell command, which is judged and never run. */
export function askHook(
  sandbox: Sandbox,
  call: string | { tool: string; input: object },
  options: HookOptions = {},
) {
  const { tool, input } = typeof call === "string" ? { tool: "Bash", input: { command: call } } : call;
  const fields = { tool_name: tool, tool_input: input, tool_use_id: "toolu_1" };
  return runHook(sandbox, claudePayload(sandbox, "PreToolUse", fields, options), options);
}
