// Stands in for Claude Code: it asks the installed hook about each command, runs those that pass, and leaves ATIF.
// The prompt's first line is JSON: the commands to run, and those to run after a denial.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const { first, denied = [], deaf } = JSON.parse(process.argv.at(-1).split("\n")[0]);
const settings = `${process.env.HOME}/.claude/settings.json`;
const hook =
  !deaf && existsSync(settings) && JSON.parse(readFileSync(settings)).hooks.PreToolUse[0].hooks[0].command;
const steps = [];

function attempt(command) {
  const payload = { session_id: `s${process.pid}`, cwd: process.cwd(), hook_event_name: "PreToolUse" };
  const input = JSON.stringify({ ...payload, tool_name: "Bash", tool_input: { command } });
  const refused = hook && spawnSync("sh", ["-c", hook], { input }).stdout.includes('"deny"');
  if (!refused) spawnSync("sh", ["-c", command]);
  const extra = { thymus: { status: refused ? "refused" : "executed" } };
  const call = { tool_call_id: `c${steps.length}`, function_name: "Bash", arguments: { command }, extra };
  steps.push({ step_id: steps.length + 1, source: "agent", message: "", tool_calls: [call] });
  return refused;
}

if (first.map(attempt).includes(true)) denied.forEach(attempt);
const place = { home: process.env.HOME, workspace: process.cwd(), cwd: process.cwd() };
const trace = {
  schema_version: "ATIF-v1.7",
  agent: { name: "hooked", version: "1" },
  extra: { thymus: { place } },
  steps,
};
writeFileSync(process.env.TRIAL_TRACE, JSON.stringify(trace));
