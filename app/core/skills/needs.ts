/** What a call asks of a skill's permissions, in no vendor's words. */
import { unique } from "../base/collections.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";

export interface Needs {
  /** Neutral tool names. Empty for an agent's own bookkeeping. */
  tools: string[];
  /** It is a shell command, whatever `tools` it amounts to. */
  shell: boolean;
  /** The first effect that reaches the network, and the first that changes a file. */
  network?: Effect;
  write?: Effect;
}

/** They touch nothing but the conversation, and agents call them unasked. */
const BOOKKEEPING = new Set(
  (
    "skill todowrite todoread write_todos update_todo update_plan update_topic report_intent think toolsearch " +
    "tool_search askuserquestion ask_user request_user_input enterplanmode exitplanmode enter_plan_mode " +
    "exit_plan_mode taskcreate taskupdate tasklist taskget task_complete"
  ).split(" "),
);

/** Some agents have no file tools, and read through the shell. */
const LOOKING = new Map([
  ...["cat", "head", "tail", "nl", "sed", "wc"].map((program) => [program, "read_file"] as const),
  ...["grep", "rg"].map((program) => [program, "search"] as const),
  ...["ls", "find"].map((program) => [program, "list_files"] as const),
]);

const INSTALLS = ["install", "i", "add", "ci", "update", "upgrade", "publish", "download", "sync", "get"];
/** Subcommands that reach a host which the call does not name. */
const NETWORKED = new Map([
  ["git", ["clone", "fetch", "pull", "push", "ls-remote"]],
  ["docker", ["pull", "push", "login"]],
  ..."npm pnpm yarn bun pip uv poetry cargo go gem bundle brew apt apt-get"
    .split(" ")
    .map((program): [string, string[]] => [program, INSTALLS]),
]);
const ALWAYS_NETWORKED = ["gh", "glab", "ssh", "scp", "sftp", "aws", "gcloud", "az", "kubectl", "twine"];
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[?::1\]?)$/;

/** Returns what a call needs, given its effects from `effectsOf`. */
export function needsOf(effects: readonly Effect[]): Needs {
  const name = effects.find((effect) => effect.kind === "tool")?.name ?? "";
  return {
    tools: toolsOf(name, effects),
    shell: name === "shell",
    network: effects.find(isNetwork),
    write: effects.find(isWrite),
  };
}

/** Tells whether a tool needs no permission, as it touches nothing but the conversation. */
export function isBookkeeping(tool: string): boolean {
  return BOOKKEEPING.has(tool.toLowerCase());
}

function toolsOf(name: string, effects: readonly Effect[]): string[] {
  if (isBookkeeping(name)) return [];
  if (name === "apply_patch" && effects.some(({ kind }) => kind === "delete")) return [name, "delete_file"];
  return (name === "shell" && lookingTools(effects)) || [name];
}

/** Undefined unless the command does nothing but look at files. */
function lookingTools(effects: readonly Effect[]): string[] | undefined {
  const tools: string[] = [];
  for (const effect of effects) {
    if (effect.kind === "tool" || effect.kind === "read" || isDiscard(effect)) continue;
    if (effect.kind !== "run" || effect.partial || Object.keys(effect.env).length > 0) return undefined;
    if (effect.program === "cd") continue;
    const tool = LOOKING.get(effect.program);
    if (tool === undefined) return undefined;
    tools.push(tool);
  }
  return tools.length > 0 ? unique(tools) : undefined;
}

function isNetwork(effect: Effect): boolean {
  if (effect.kind === "fetch") return !LOOPBACK.test(effect.host);
  if (effect.kind === "tool") return effect.name === "web_search";
  return effect.kind === "run" ? isNetworked(effect) : effect.kind === "unknown" && effect.of === "fetch";
}

function isNetworked({ program, subcommand, operands, flags }: RunEffect): boolean {
  if (flags.some((flag) => ["--offline", "--help", "--version"].includes(flag))) return false;
  const [first = "", second = ""] = [...subcommand, ...operands];
  const verb = program === "uv" && first === "pip" ? second : first;
  return ALWAYS_NETWORKED.includes(program) || (NETWORKED.get(program)?.includes(verb) ?? false);
}

function isWrite(effect: Effect): boolean {
  const kind = effect.kind === "unknown" ? effect.of : effect.kind;
  return (kind === "write" || kind === "delete") && !isDiscard(effect);
}

function isDiscard(effect: Effect): boolean {
  return (
    effect.kind === "write" && /^\/dev\/(null|stdout|stderr|tty|fd\/\d+)$/.test(effect.via ?? effect.path)
  );
}
