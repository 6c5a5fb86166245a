/** `permission` in OpenCode's settings, where the last rule that matches decides. */
import type { Node } from "jsonc-parser";
import {
  type NativeRule,
  type NativeTarget,
  untranslatable,
} from "../../core/suggestions/deny-lists/native-rule.ts";
import { EDITING_TOOLS } from "../../core/suggestions/deny-lists/paths.ts";
import { type DenyListOrigin, fromHome, lineAt, nodeAt, rooted, wholeTool } from "../permission-entries.ts";

const TOOLS = /^(?:bash|read|webfetch|websearch|task|skill|grep)$/;

export function parseOpenCodeRules(text: string, { home }: DenyListOrigin): NativeRule[] {
  const entries = propertiesOf(nodeAt(text, ["permission"])).flatMap(([tool, value]) => {
    const patterns: [string, Node][] = value.type === "object" ? propertiesOf(value) : [["*", value]];
    return patterns.map(([pattern, node]) => ({ tool, pattern, node }));
  });
  return entries.flatMap(({ tool, pattern, node }, priority): NativeRule[] => {
    const decision: unknown = node.value;
    if (decision !== "deny" && decision !== "ask" && decision !== "allow") return [];
    // To ask about everything is a way of working, which other agents have by default.
    if (decision === "ask" && pattern === "*") return [];
    const isDefault =
      pattern === "*" &&
      entries.slice(priority + 1).some((each) => each.tool === tool && each.node.value !== "deny");
    const target =
      isDefault && decision === "deny"
        ? untranslatable("It is the default of an allow list.")
        : targetOf(tool, pattern, home);
    const differs =
      "globs" in target && /[^/]\*.|\/\*[^*]/.test(pattern.slice(1))
        ? ["In the draft, a `*` inside a path stops at `/`."]
        : [];
    return [
      {
        text: `${tool} ${pattern}`,
        line: lineAt(text, node.offset),
        decision,
        priority,
        targets: [target],
        differs,
      },
    ];
  });
}

function propertiesOf(node: Node | undefined): [string, Node][] {
  if (node?.type !== "object") return [];
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    key && value ? [[String(key.value), value]] : [],
  );
}

function targetOf(tool: string, pattern: string, home: string): NativeTarget {
  if (tool === "bash" && pattern !== "*") return { kind: "command", pattern };
  if (pattern === "*" && tool === "edit") return { kind: "tool", globs: EDITING_TOOLS, name: "edit_file" };
  if (pattern === "*" && TOOLS.test(tool)) return wholeTool(tool);
  if (tool !== "read" && tool !== "edit")
    return untranslatable("A policy has no matcher for this permission.");
  // Its `*` crosses folders.
  const name = fromHome(pattern, home);
  const glob = rooted(
    name
      .replace(/[[\]{}]/g, "\\$&")
      .replace(/^\*+\/|^\*+/, (found) => (found.endsWith("/") ? "**/" : "**/*")),
  );
  const below = glob.endsWith("*") ? [`${glob}/**`] : [];
  const globs = /\/\*+$/.test(glob) ? [glob.replace(/\*+$/, "**")] : [glob, ...below];
  return { kind: tool === "read" ? "read" : "modify", globs, name };
}
