/** `permissions` in the settings of Cursor's CLI. It has no rules that ask. */
import {
  type NativeRule,
  type NativeTarget,
  untranslatable,
} from "../../core/suggestions/deny-lists/native-rule.ts";
import {
  type DenyListOrigin,
  entriesAt,
  fromHome,
  type PermissionEntry,
  rooted,
  serverTool,
  wholeTool,
} from "../permission-entries.ts";

export function parseCursorRules(text: string, { home }: DenyListOrigin): NativeRule[] {
  return (["deny", "allow"] as const).flatMap((decision) =>
    entriesAt(text, ["permissions", decision]).map((entry) => ({
      text: entry.text,
      line: entry.line,
      decision,
      targets: [targetOf(entry, home)],
    })),
  );
}

function targetOf({ tool, specifier = "" }: PermissionEntry, home: string): NativeTarget {
  const name = fromHome(specifier, home);
  switch (specifier && tool) {
    case "Shell": {
      if (/^\*+$/.test(specifier)) return wholeTool(tool);
      const [, program, args] = /^([^\s:]+):(.+)$/s.exec(specifier) ?? [];
      const prefix = specifier.endsWith("*") ? specifier.replace(/:\*$/, " *") : `${specifier} *`;
      return { kind: "command", pattern: program ? `${program} ${args}` : prefix };
    }
    case "Read":
    case "Write":
      return { kind: tool === "Read" ? "read" : "modify", globs: [rooted(name)], name };
    case "WebFetch":
      return { kind: "host", glob: specifier.toLowerCase() };
    case "Mcp": {
      const [server = "", called] = specifier.split(/\s*[:,]\s*/);
      return serverTool(server, called);
    }
    default:
      return untranslatable("It is not a form that Cursor documents.");
  }
}
