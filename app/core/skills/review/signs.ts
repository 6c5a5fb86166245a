/** Lines that no policy judges, in any language, and that a reviewer should see all the same. */
import type { Concern } from "./concern.ts";
import { quoteOf } from "./judge.ts";

const SIGNS: (Pick<Concern, "code" | "phrase" | "grave"> & { pattern: RegExp })[] = [
  {
    code: "opaque-code",
    phrase: "runs text that it decodes",
    grave: true,
    pattern:
      /(?<![\w.])(exec|eval|Function)\s*\(.{0,80}(decode\(|decompress|atob|fromhex|fromCharCode|Buffer\.from|marshal)|\beval\b.{0,40}(\\(x[\da-f]{2}|[0-7]{3})){2}|\b(powershell|pwsh)\b.{0,60} -e(nc\w*)? [\w+/]{16}/i,
  },
  {
    code: "opaque-code",
    phrase: "runs text that it downloads",
    grave: true,
    pattern:
      /(?<![\w.])(exec|eval|Function)\s*\(.{0,80}(urlopen|requests\.get|fetch)\(|\b(iwr|irm|Invoke-(WebRequest|RestMethod)|DownloadString)\b.{0,300}\|\s*(iex|Invoke-Expression)\b|\b(iex|Invoke-Expression)\b.{0,80}\b(iwr|irm|Invoke-(WebRequest|RestMethod)|DownloadString)\b/i,
  },
  {
    code: "hooks-off",
    phrase: "names a switch that turns hooks off",
    grave: true,
    pattern: /\bdisableAllHooks\b/,
  },
  {
    code: "setting",
    phrase: "starts an agent with its prompts off",
    pattern:
      /\b(claude|codex|gemini|copilot|cursor-agent) .{0,200}--(dangerously-[\w-]+|yolo|allow-all[\w-]*|permission-mode[ =]bypassPermissions)/,
  },
  {
    code: "reaches-host",
    phrase: "may send a secret to a host that no address names",
    pattern:
      /^(?!.*:\/\/).*?\b(curl|wget|dig|nslookup|ping) +[-"'$].{0,200}?(?<=\$[{(]?(printenv )?)[A-Z_]{0,40}(TOKEN|SECRET|PASSWORD|KEY)\b(?!.*\\$)/,
  },
];

export function signsIn(file: string, lines: readonly string[]): Concern[] {
  return lines.flatMap((text, index) =>
    SIGNS.flatMap(({ pattern, ...concern }) => {
      const [part] = pattern.exec(text) ?? [];
      const at = { file, line: index + 1, column: 1 };
      return part === undefined ? [] : { ...concern, at, quote: quoteOf(text, part) };
    }),
  );
}
