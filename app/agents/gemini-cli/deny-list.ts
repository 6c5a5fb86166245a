/** Gemini CLI's policy files, and the tools that its settings exclude. */
import { parse, TomlError } from "smol-toml";
import { asNumber, asString, type JsonObject } from "../../core/base/json.ts";
import {
  type NativeRule,
  type NativeTarget,
  untranslatable,
} from "../../core/suggestions/deny-lists/native-rule.ts";
import { objectsOf } from "../../core/traces/values.ts";
import {
  BadSettings,
  type DenyListOrigin,
  entriesAt,
  lineAt,
  serverTool,
  wholeTool,
} from "../permission-entries.ts";

const DECISIONS = new Map<unknown, NativeRule["decision"]>([
  ["deny", "deny"],
  ["ask_user", "ask"],
  ["allow", "allow"],
]);
const SHELL = /^(?:run_shell_command|ShellTool)$/;

const stringsOf = (value: unknown): string[] => [value].flat().filter((each) => typeof each === "string");
const prefixed = (prefix: string): NativeTarget => ({ kind: "command", pattern: `${prefix.trim()} *` });

export function parseGeminiPolicies(text: string, { folder }: DenyListOrigin): NativeRule[] {
  const starts = [...text.matchAll(/^[ \t]*\[\[[ \t]*rule[ \t]*\]\]/gm)];
  return tablesIn(text).flatMap((rule, index) => {
    const decision = DECISIONS.get(rule.decision);
    if (!decision) return [];
    const modes = stringsOf(rule.modes);
    const { mcpName, toolName, commandPrefix, commandRegex, argsPattern } = rule;
    return {
      text: [mcpName, toolName, commandPrefix, commandRegex, argsPattern].flatMap(stringsOf).join(" ") || "*",
      line: lineAt(text, starts[index]?.index ?? 0),
      decision,
      priority: asNumber(rule.priority),
      targets: targetsOf(rule),
      reason: asString(rule.denyMessage ?? rule.deny_message),
      differs: [
        ...(modes.length > 0 || "interactive" in rule || "subagent" in rule
          ? ["It holds only in some sessions, and the draft in all."]
          : []),
        ...(folder === undefined ? ["Gemini CLI may not load a project's policies at all."] : []),
      ],
    };
  });
}

function tablesIn(text: string): JsonObject[] {
  try {
    return objectsOf(parse(text).rule);
  } catch (thrown) {
    throw thrown instanceof TomlError ? new BadSettings("it is not valid TOML", thrown.line) : thrown;
  }
}

function targetsOf(rule: JsonObject): NativeTarget[] {
  if (rule.commandRegex ?? rule.argsPattern)
    return [untranslatable("It is a regular expression on the call's text.")];
  if (rule.toolAnnotations) return [untranslatable("A policy does not see a tool's annotations.")];
  const [prefixes, tools, server] = [
    stringsOf(rule.commandPrefix),
    stringsOf(rule.toolName),
    asString(rule.mcpName),
  ];
  if (prefixes.length > 0) return prefixes.map(prefixed);
  if (server !== undefined)
    return tools.length > 0 ? tools.map((tool) => serverTool(server, tool)) : [serverTool(server)];
  return (tools.length > 0 ? tools : ["*"]).map(toolNamed);
}

function toolNamed(tool: string): NativeTarget {
  const [, server, name] = /^mcp_([^_]+)(?:_(.+))?$/.exec(tool) ?? /^(.+?)__(.+)$/.exec(tool) ?? [];
  if (server) return serverTool(server, name);
  return tool === "*" ? untranslatable("It is the default of an allow list.") : wholeTool(tool);
}

export function parseGeminiExclusions(json: string): NativeRule[] {
  return [...entriesAt(json, ["tools", "exclude"]), ...entriesAt(json, ["excludeTools"])].map(
    ({ text, line, tool, specifier }) => {
      const narrowed = (prefix: string): NativeTarget =>
        SHELL.test(tool) ? prefixed(prefix) : untranslatable("Only the shell tool takes a prefix.");
      return {
        text,
        line,
        decision: "deny",
        targets: [specifier ? narrowed(specifier) : toolNamed(tool.replace(SHELL, "shell"))],
      };
    },
  );
}
