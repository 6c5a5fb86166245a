/** What the readers of agents' permission settings share. */
import { findNodeAtLocation, type Node, type ParseError, parseTree } from "jsonc-parser";
import { actionOf, toolNameOf } from "../core/effects/tools.ts";
import type { NativeTarget } from "../core/suggestions/deny-lists/native-rule.ts";

export interface DenyListOrigin {
  /** The folder that holds a person's own file, as a path glob. Absent for a project's. */
  folder?: string;
  home: string;
}

/** A file that its agent could not read either. */
export class BadSettings extends Error {
  readonly line: number;

  constructor(message: string, line: number) {
    super(message);
    this.line = line;
  }
}

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split("\n").length;

/** Finds a value in JSON with comments. */
export function nodeAt(text: string, path: string[]): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) throw new BadSettings("it is not valid JSON", lineAt(text, errors[0].offset));
  return tree && findNodeAtLocation(tree, path);
}

export interface PermissionEntry {
  text: string;
  line: number;
  tool: string;
  /** What stands in its brackets. */
  specifier: string | undefined;
}

/** Reads a list of entries such as `Bash(git push *)`. */
export function entriesAt(json: string, path: string[]): PermissionEntry[] {
  return (nodeAt(json, path)?.children ?? []).flatMap(({ value, offset }) => {
    const text = typeof value === "string" ? value.trim() : "";
    const [, tool = text, specifier] = /^([^(]*)\((.*)\)$/s.exec(text) ?? [];
    return text
      ? [{ text, line: lineAt(json, offset), tool, specifier: specifier?.trim() || undefined }]
      : [];
  });
}

/** Stands for every use of a tool, by an agent's name for it. */
export function wholeTool(tool: string): NativeTarget {
  const name = toolNameOf(actionOf({ tool, input: {} }));
  return { kind: "tool", globs: [name], name };
}

/** Stands for an MCP server's tool, or for all of them. */
export function serverTool(server: string, tool = "*"): NativeTarget {
  return { kind: "tool", globs: [`${server}/${tool}`], name: `${server}/${tool}` };
}

/** Writes a path so that it means the same for a colleague, and does not name its owner. */
export function fromHome(path: string, home: string): string {
  return `${path}/`.startsWith(`${home}/`)
    ? `~${path.slice(home.length)}`
    : path.replace(/^\$HOME(?=\/|$)/, "~");
}

/** A glob that is not rooted is from the workspace. */
export const rooted = (glob: string): string => (/^(?:[/~]|\.\.?\/)/.test(glob) ? glob : `./${glob}`);
