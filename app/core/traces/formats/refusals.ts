/** How clients word a call that a hook, a permission rule or a person stopped before it ran. */
const REFUSAL = new RegExp(
  `^(?:<tool_use_error>|Error: |\\[)?(?:${[
    "PreToolUse:\\S+ hook ",
    "Hook PreToolUse:\\S+ denied",
    "(?:Command|Tool call) blocked by PreToolUse hook",
    "Tool execution (?:blocked|denied|for \\S+ denied)",
    "Denied by preToolUse hook",
    "Operation Cancelled",
    "The user doesn.t want to (?:proceed|take this action)",
    "(?:The u|U)ser (?:rejected|denied)",
    "The user has specified a rule which prevents",
    "Claude requested permissions to ",
    "Permission (?:to use [^]{1,2000}|for this \\w+ ?\\w* )(?:has been|was) denied",
    "This command requires approval",
    "(?:exec command|patch) rejected",
  ].join("|")})`,
);

/** Tells whether a result is a refusal. Only its start counts, since output may merely quote such words. */
export function isRefusal(result: string): boolean {
  return REFUSAL.test(result);
}
