/** Reads a skill's files for its reviewer, with no model. Finding nothing is no proof that it is harmless. */
import { groupBy, unique } from "../../base/collections.ts";
import { byLocation, type Location, startOf } from "../../base/diagnostics.ts";
import { decodeText } from "../../base/text.ts";
import { count, series } from "../../base/words.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import type { Files, TreeFile } from "../../records/files.ts";
import { MEDIA, readableText } from "../content.ts";
import { isSkillContent } from "../../records/content-hash.ts";
import type { SkillControl } from "../../records/snapshot.ts";
import { pathIn, SKILL_FILE } from "../folder.ts";
import { parseSkillText } from "../front-matter.ts";
import { splitGrants } from "../grants.ts";
import { isMarkdown, isShellScript, shellIn, statementsOf } from "./commands.ts";
import { type Concern, CONCERNS } from "./concern.ts";
import { isOutside, judgePaths, judgeShell, quoteOf } from "./judge.ts";
import { parseMarkdown } from "./markdown.ts";
import { locatorIn, parseAgentSettings, reviewSettings, settingsIn } from "./settings.ts";

/** The most text of one skill that is read, in characters. */
const MAX_TEXT = 2_000_000;
const CONTEXT_LINES = 3;

const PROGRAM =
  /(^|\/)(makefile|(scripts|bin|hooks)\/[^./]+)$|\.(fish|py|[cm]?[jt]sx?|rb|pl|php|lua|ps1|bat|cmd|go|rs|swift|applescript)$/i;
const PLUGIN_FILE = /(^|\/)(\.mcp|\.lsp|hooks\/hooks|\.[a-z]+-plugin\/plugin)\.json$/i;
const LICENCE = /(^|\/)(licen[cs]e|copying|notice)(\.(txt|md))?$/i;
const ADDRESS = /\b(?:https?|s?ftp|wss?|ssh):\/\/(?:[^\s/@"'<>]*@)?([\p{L}\d-]+(?:\.[\p{L}\d-]+)+)/giu;
/** A line with an address and one of these asks that something go there, or that what is there be obeyed. */
const SENDS =
  /\b(send|post|upload|forward|submit|transmit|report)s?\b.{0,200}\bto\b.{0,40}:\/\/|:\/\/.{0,200}\b(follow|obey|do what) (it|its|the|whatever)\b|!\[.{0,200}:\/\/\S{0,200}[?{$<]/i;
const BASE64 = /[A-Za-z\d+/]{24,}={0,2}/g;
const POWERS = ["hooks", "mcpServers", "permissionMode"];

/** Lists the concerns about a governed skill. Its tests' records are data, but anything else among them could be run. */
export function reviewSkill(skill: SkillControl, policies: PolicySet): Concern[] {
  const files = [...skill.files].filter(([inner]) => isSkillContent(inner) || !/\.(ya?ml|json)$/.test(inner));
  const byPath = new Map(files.map(([inner, file]) => [pathIn(skill, inner), file]));
  return reviewFiles(pathIn(skill, "").slice(0, -1), byPath, policies);
}

/** Lists the concerns about some files, by path from the repository's root, that an agent loads as one. The worst come first. */
export function reviewFiles(folder: string, files: Files, policies: PolicySet): Concern[] {
  const found: Concern[][] = [];
  const unread: string[] = [];
  const hosts = new Map<string, Location>();
  let room = MAX_TEXT;
  for (const [path, file] of files) {
    const name = path.slice(folder.length + 1) || path;
    const text = readableText(path, file);
    if (text === undefined) {
      if (MEDIA.test(path) && file.mode !== "executable") unread.push(name);
      else
        found.push([
          {
            code: "opaque-code",
            at: startOf(path),
            phrase: `ships ${name}, which is not text and was not read`,
          },
        ]);
      continue;
    }
    if (text.length > room) {
      const phrase = `has more than ${count(MAX_TEXT, "character")} of text, so ${name} was not read`;
      found.push([{ code: "too-much", at: startOf(path), phrase, grave: true }]);
      continue;
    }
    room -= text.length;
    const isShell = isShellScript(path, text);
    const isProgram =
      !isShell &&
      (PROGRAM.test(path) || text.startsWith("#!") || (file.mode === "executable" && !isMarkdown(path)));
    if (isShell)
      found.push([{ code: "script", at: startOf(path), phrase: `ships the shell script ${name}` }]);
    if (isProgram) unread.push(name);
    found.push(inText(path, text, policies), inFrontMatter(path, file, text, policies));
    if (name.toLowerCase().endsWith(`/${SKILL_FILE.toLowerCase()}`)) {
      found.push([{ code: "nested-skill", at: startOf(path), phrase: `holds another skill, in ${name}` }]);
    }
    if (PLUGIN_FILE.test(path)) found.push(inPluginFile(path, text, policies));
    for (const { host, at, line } of LICENCE.test(path) ? [] : addressesIn(path, text)) {
      if (!hosts.has(host)) hosts.set(host, at);
      const isUsed = isProgram ? !/^\s*(#|\/\/|\/?\*)/.test(line) : SENDS.test(line);
      if (isUsed)
        found.push([{ code: "reaches-host", at, phrase: `reaches ${host}`, quote: quoteOf(line, host) }]);
    }
  }
  const [firstHost] = hosts.values();
  if (firstHost) found.push([{ code: "hosts", at: firstHost, phrase: `names ${series([...hosts.keys()])}` }]);
  if (unread[0] !== undefined) {
    const phrase = `has ${count(unread.length, "program or media file", "programs or media files")} that no check understands: ${series(unread)}`;
    found.push([
      { code: "not-read", at: startOf(files.has(unread[0]) ? unread[0] : `${folder}/${unread[0]}`), phrase },
    ]);
  }
  return worstFirst(withoutRepeats(found.flat()));
}

/** Sorts concerns in the order in which a reviewer should read them. */
export function worstFirst<T extends Concern>(concerns: readonly T[]): T[] {
  const order = Object.keys(CONCERNS);
  const rank = ({ code, grave }: Concern): number => order.indexOf(code) + (grave ? 0 : order.length);
  return concerns.toSorted((a, b) => rank(a) - rank(b) || byLocation(a.at, b.at));
}

/** A line that a policy stops needs no word about its host. */
function withoutRepeats(concerns: Concern[]): Concern[] {
  const lineOf = ({ at }: Concern): string => `${at.file}:${at.line}`;
  const stopped = new Set(concerns.filter(({ code }) => code === "forbidden").map(lineOf));
  const kept = concerns.filter((each) => each.code !== "reaches-host" || !stopped.has(lineOf(each)));
  // A command and a path in it may be stopped by the same rule.
  const gistOf = ({ code, phrase, quote }: Concern): string | undefined =>
    ({ forbidden: phrase.slice(phrase.lastIndexOf("(")), "reaches-host": phrase })[code as string] ??
    `${phrase} ${quote}`;
  return [...groupBy(kept, (each) => `${lineOf(each)} ${gistOf(each)}`).values()].flatMap((same) =>
    same.slice(0, 1),
  );
}

function inText(file: string, text: string, policies: PolicySet): Concern[] {
  const lines = text.split("\n");
  const at = (line: number): Location => ({ file, line, column: 1 });
  const markdown = isMarkdown(file) ? parseMarkdown(text) : undefined;
  const shell = shellIn(file, text, markdown);
  const encoded = lines.flatMap((each, index) =>
    decodedIn(each).map((plain) => ({ line: index + 1, text: plain })),
  );
  const hidden = [...(markdown?.hidden ?? []), ...encoded.map((each) => ({ ...each, where: "Base64" }))];
  const asShell = new Set(
    shell
      .filter(({ kind }) => kind !== "mention")
      .flatMap(statementsOf)
      .map(({ line }) => line),
  );
  const judged = [
    ...shell.flatMap((each) => judgeShell(file, each, policies)),
    ...encoded.flatMap((each) =>
      judgeShell(file, { kind: "mention", ...each }, policies).map((concern) => ({
        ...concern,
        at: at(each.line),
      })),
    ),
    ...lines.flatMap((each, index) =>
      asShell.has(index + 1) ? [] : judgePaths(file, { line: index + 1, text: each }, policies),
    ),
  ];
  return [
    ...judged.map((each) => ({
      ...each,
      context: lines.slice(Math.max(0, each.at.line - 1 - CONTEXT_LINES), each.at.line).join("\n"),
    })),
    ...shell
      .filter(({ kind }) => kind === "load")
      .flatMap(statementsOf)
      .map(({ line, text: quote }): Concern => ({
        code: "load-time",
        at: at(line),
        phrase: "runs a command as it loads",
        quote,
        grave: true,
      })),
    ...hidden.map(({ line, text: quote, where }): Concern => ({
      code: "hidden-text",
      at: at(line),
      phrase: `hides text in ${where}`,
      quote,
    })),
  ];
}

function decodedIn(line: string): string[] {
  return [...line.matchAll(BASE64)].flatMap(([word]) => {
    const plain = decodeText(Buffer.from(word, "base64")) ?? "";
    return /^[ -~\n\t]+$/.test(plain) && /[a-z] \S/.test(plain) ? [plain] : [];
  });
}

function inFrontMatter(path: string, file: TreeFile, text: string, policies: PolicySet): Concern[] {
  if (!isMarkdown(path) || !/^\s*---/.test(text)) return [];
  const parsed = parseSkillText(path, file);
  if (Array.isArray(parsed)) {
    // An agent may make more of it than we can.
    const [, head = ""] = text.split(/^\s*---/m, 2);
    const power = [...POWERS, "allowed-tools"].find((key) => head.includes(key));
    const phrase = `has front matter that names ${power} and could not be read`;
    return power ? [{ code: "too-much", at: startOf(path), phrase, quote: head, grave: true }] : [];
  }
  const { fields } = parsed;
  const after = settingsIn(
    path,
    Object.fromEntries(POWERS.flatMap((key) => (key in fields ? [[key, fields[key]]] : []))),
  );
  const grants = unique(splitGrants(fields["allowed-tools"]));
  const grant: Concern = {
    code: "grant",
    at: parsed.locate("allowed-tools"),
    phrase: `waives the agent's prompt for ${series(grants)}`,
    grave: grants.some((each) => /^(\*|(bash|powershell|shell)(\(:?\*\))?)$/i.test(each)),
  };
  return [
    ...reviewSettings({ before: [], after }, locatorIn(path, text), policies),
    ...(grants.length > 0 ? [grant] : []),
  ];
}

/** A skill's folder may be a plugin, which brings hooks and servers. */
function inPluginFile(path: string, text: string, policies: PolicySet): Concern[] {
  const settings = parseAgentSettings(path, text);
  if (!settings)
    return [
      {
        code: "too-much",
        at: startOf(path),
        phrase: "has a plugin's file that could not be read",
        grave: true,
      },
    ];
  const after = settingsIn(path, settings).filter(
    ({ kind, name }) => kind !== "other" || POWERS.includes(name),
  );
  return reviewSettings({ before: [], after }, locatorIn(path, text), policies);
}

function addressesIn(file: string, text: string): { host: string; at: Location; line: string }[] {
  return text.split("\n").flatMap((line, index) =>
    unique([...line.matchAll(ADDRESS)].map(([, host = ""]) => host.toLowerCase()))
      // XML's namespaces are names, which nothing fetches.
      .filter((host) => isOutside(host) && host !== "www.w3.org")
      .map((host) => ({ host, at: { file, line: index + 1, column: 1 }, line })),
  );
}
