/** `allowed-tools`, which waives an agent's own prompts. It is a grant, and must stay inside the skill's limit. */
import type { Location } from "../base/diagnostics.ts";
import { effectsOfCommand } from "../effects/command-text.ts";
import type { Vocabulary } from "../effects/reading.ts";
import { NEUTRAL_TOOLS } from "../effects/tools.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { skillTextOf } from "./front-matter.ts";
import { isBookkeeping, type Needs, needsOf } from "./needs.ts";
import { grantFor, limitsOf, neutralName, toolsUnder } from "./permissions.ts";

export interface Grant {
  /** As written, such as `Bash(git log:*)`. */
  entry: string;
  at: Location;
  /** What the skill's permissions would have to add. */
  lacks?: string;
}

/** Splits text at the separators that stand outside brackets. */
function splitOutside(text: string, separator: RegExp): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of text) {
    if (character === "(") depth++;
    if (character === ")" && depth > 0) depth--;
    if (depth === 0 && separator.test(character)) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts.filter((part) => part.trim() !== "");
}

/**
 * Splits a list of grants. Text is split at spaces and commas. An item of a YAML list may hold spaces, and is split at
 * one only where another tool's name follows, so that no grant hides behind the first.
 */
export function splitGrants(value: unknown): string[] {
  const texts = [value ?? []].flat().map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return texts
    .flatMap((text) => splitOutside(text, /[,\n]/))
    .flatMap((text) => {
      const entries: string[] = [];
      for (const word of splitOutside(text, /\s/)) {
        const goesOn = word.startsWith("(") || (Array.isArray(value) && !namesTool(word));
        if (goesOn && entries.length > 0) entries[entries.length - 1] += ` ${word}`;
        else entries.push(word);
      }
      return entries;
    });
}

function namesTool(word: string): boolean {
  return word.startsWith("mcp__") || (/^[A-Z]/.test(word) && NEUTRAL_TOOLS.includes(toolIn(word)));
}

function toolIn(entry: string, vocabulary?: Vocabulary): string {
  const name = entry.replace(/\(.*/s, "").trim();
  if (!name.startsWith("mcp__")) return neutralName(name.replace(/\s.*/s, ""), vocabulary);
  // Agents write a space in a server's name as an underscore. A server's name alone grants all of its tools.
  const tool = name.replace(/\s/g, "_");
  return neutralName(tool.includes("__", "mcp__".length) ? tool : `${tool}__*`, vocabulary);
}

/** Returns what a shell command needs, as far as its text shows. */
export function needsOfCommand(command: string, vocabulary?: Vocabulary): Needs {
  return needsOf(effectsOfCommand(command, vocabulary));
}

/** Returns what a skill needs in order to use a grant. One for a command needs what that command does. */
export function needsOfGrant(entry: string, vocabulary?: Vocabulary): Needs {
  const tool = toolIn(entry, vocabulary);
  const command =
    tool === "shell" &&
    /\((.*)\)/s
      .exec(entry)?.[1]
      ?.replace(/[: ]?\*$/, "")
      .trim();
  if (command) return needsOfCommand(command, vocabulary);
  return { tools: isBookkeeping(tool) ? [] : [tool], shell: tool === "shell" };
}

export function grantsOf(skill: SkillControl, vocabulary?: Vocabulary): Grant[] {
  const text = skillTextOf(skill);
  if (!text) return [];
  const { permissions } = limitsOf(skill, vocabulary);
  return splitGrants(text.fields["allowed-tools"]).map((entry) => {
    const grant = { entry, at: text.locate("allowed-tools") };
    const tools = toolsUnder(permissions.tools, needsOfGrant(entry, vocabulary));
    const lacking = tools.find((tool) => grantFor(permissions.tools, tool) === undefined);
    if (lacking !== undefined) return { ...grant, lacks: `the tool ${lacking}` };
    return tools.some(isWebTool) && !permissions.network ? { ...grant, lacks: "the network" } : grant;
  });
}

export function isWebTool(tool: string): boolean {
  return tool === "web_fetch" || tool === "web_search";
}
