/** `permissions` in Claude Code's settings. */
import {
  type NativeRule,
  type NativeTarget,
  untranslatable,
} from "../../core/suggestions/deny-lists/native-rule.ts";
import { EDITING_TOOLS } from "../../core/suggestions/deny-lists/paths.ts";
import {
  type DenyListOrigin,
  entriesAt,
  fromHome,
  type PermissionEntry,
  serverTool,
  wholeTool,
} from "../permission-entries.ts";

type Meaning = Pick<NativeRule, "targets" | "differs">;

const PARAMETER =
  /^(?:run_in_background|dangerouslyDisableSandbox|timeout|description|command|file_path)\s*:(?!\*$)/;

export function parseClaudeCodeRules(text: string, origin: DenyListOrigin): NativeRule[] {
  return (["deny", "ask", "allow"] as const).flatMap((decision) =>
    entriesAt(text, ["permissions", decision]).map((entry) => ({
      text: entry.text,
      line: entry.line,
      decision,
      ...meaningOf(entry, decision, origin),
    })),
  );
}

function meaningOf(
  { tool, specifier }: PermissionEntry,
  decision: NativeRule["decision"],
  origin: DenyListOrigin,
): Meaning {
  if (specifier === undefined || specifier === "*") return { targets: [toolNamed(tool)] };
  if (PARAMETER.test(specifier))
    return { targets: [untranslatable("It is about one of the tool's parameters.")] };
  const onPaths = (...kinds: ("read" | "modify" | "edit")[]): NativeTarget[] =>
    specifier.startsWith("!")
      ? [untranslatable("It takes paths out of other rules. Add them to those policies under `except`.")]
      : kinds.map((kind) => ({ kind, ...pathsOf(specifier, origin) }));
  switch (tool) {
    case "Bash":
      return { targets: [commandOf(specifier)] };
    case "Read":
      return { targets: decision === "deny" ? onPaths("read", "edit") : onPaths("read") };
    case "Edit":
      return { targets: onPaths("modify") };
    case "Write":
    case "MultiEdit":
    case "NotebookEdit":
      return {
        targets: onPaths("modify"),
        differs: [`Claude Code never consults a path under ${tool}. The draft does.`],
      };
    case "WebFetch":
      return hostOf(specifier);
    default:
      return { targets: [untranslatable(`A policy cannot match this part of a call to ${tool}.`)] };
  }
}

function toolNamed(tool: string): NativeTarget {
  if (tool.startsWith("mcp__")) {
    const [server = "", ...name] = tool.slice("mcp__".length).split("__");
    return serverTool(server, name.join("__") || undefined);
  }
  if (!/^\w+$/.test(tool))
    return untranslatable("It is no tool's name, and other agents name their tools otherwise.");
  return tool === "Edit" ? { kind: "tool", globs: EDITING_TOOLS, name: "edit_file" } : wholeTool(tool);
}

function commandOf(specifier: string): NativeTarget {
  const pattern = specifier.replace(/\s*:\*$/, " *");
  return /^[^ :]+:\*/.test(pattern)
    ? untranslatable("Claude Code reads `:*` as a wildcard only at the end, so this matches nothing.")
    : { kind: "command", pattern };
}

/** As in `.gitignore`, a lone name is found at any depth, and a folder's name covers all that is in it. */
function pathsOf(specifier: string, { folder, home }: DenyListOrigin): { globs: string[]; name: string } {
  const pattern = specifier.replace(/[{}]/g, "\\$&").replace(/(?<=[^/])\/$/, "/**");
  let glob: string;
  if (pattern.startsWith("//")) glob = fromHome(pattern.slice(1), home);
  else if (pattern.startsWith("/")) glob = `${folder ?? "."}${pattern}`;
  else if (/^(?:~|\.\.?)\//.test(pattern)) glob = pattern;
  else glob = /^(?!\*\*)[^/]+(?:\/\*\*)?$/.test(pattern) ? `./**/${pattern}` : `./${pattern}`;
  const isComplete = /\/\*\*$|[^/]\.\w+$/.test(glob);
  return { globs: isComplete ? [glob] : [glob, `${glob}/**`], name: glob.replace(/^\.\//, "") };
}

function hostOf(specifier: string): Meaning {
  const glob = /^domain:\s*([\w*.-]+?)\.?$/.exec(specifier)?.[1]?.toLowerCase();
  if (glob === undefined)
    return { targets: [untranslatable("Claude Code takes only `domain:` and a host here.")] };
  const differs = glob.replace(/^\*(?:\.|$)/, "").includes("*")
    ? ["In the draft, `*` also matches dots."]
    : [];
  return { targets: [{ kind: "host", glob }], differs };
}
