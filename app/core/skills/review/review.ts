/** Reads a skill's files for its reviewer, with no model. Finding nothing is no proof that it is harmless. */
import { groupBy, unique } from "../../base/collections.ts";
import { byLocation, type Location, startOf } from "../../base/diagnostics.ts";
import { decodeText } from "../../base/text.ts";
import { count, series } from "../../base/words.ts";
import type { PolicySet } from "../../policy/policy-set.ts";
import { isSkillContent } from "../../records/content-hash.ts";
import type { Files, TreeFile } from "../../records/files.ts";
import type { SkillControl } from "../../records/snapshot.ts";
import { MEDIA, readableText } from "../content.ts";
import { pathIn, SKILL_FILE } from "../folder.ts";
import { parseSkillText } from "../front-matter.ts";
import { splitGrants } from "../grants.ts";
import { isMarkdown, isShellScript, shellIn, statementsOf } from "./commands.ts";
import { type Concern, CONCERNS } from "./concern.ts";
import { hostsIn, type NamedHost } from "./hosts.ts";
import { judgePaths, judgeShell, pathsIn } from "./judge.ts";
import { parseMarkdown, SENTENCE } from "./markdown.ts";
import { locatorIn, parseAgentSettings, reviewSettings, settingsIn } from "./settings.ts";
import { signsIn } from "./signs.ts";

/** The most that is read of one skill. */
const MOST = { characters: 2_000_000, commands: 10_000 };
const MAX_LINE = 5_000;
const FEW = 3;
const CONTEXT_LINES = 3;

const PROGRAM =
  /(^|\/)(makefile|(scripts|bin|hooks)\/[^./]+)$|\.(fish|py|[cm]?[jt]sx?|rb|pl|php|lua|ps1|bat|cmd|go|rs|swift|applescript)$/i;
const PLUGIN_FILE = /(^|\/)(\.mcp|\.lsp|hooks\/hooks|\.[a-z]+-plugin\/plugin)\.json$/i;
const EMBEDDED_MEDIA = /(?<=data:(?:image|font)\/[\w.+-]{1,20};base64,)[A-Za-z\d+/=]{1000,}/g;
const BASE64 = /[A-Za-z\d+/]{24,}={0,2}/g;
/** A grant of any command, or of a program that starts any. */
const ANY_COMMAND = /^(\*|(bash|powershell|shell)(\((((ba|z)?sh|eval|env|sudo|xargs)( -c)?)?[: ]?\*\))?)$/i;
const POWERS = ["hooks", "mcpServers", "permissionMode"];

/** Lists the concerns about a governed skill. Its tests' records are data, but anything else among them could be run. */
export function reviewSkill(skill: SkillControl, policies: PolicySet): Concern[] {
  const files = [...skill.files].filter(([inner]) => isSkillContent(inner) || !/\.(ya?ml|json)$/.test(inner));
  const byPath = new Map(files.map(([inner, file]) => [pathIn(skill, inner), file]));
  return reviewFiles(pathIn(skill, "").slice(0, -1), byPath, policies);
}

/** Lists the concerns about some files, by path from the repository's root, that an agent loads as one. The worst come first. */
export function reviewFiles(folder: string, files: Files, policies: PolicySet): Concern[] {
  const nameOf = (path: string): string => path.slice(folder.length + 1) || path;
  const found: Concern[][] = [];
  const unread: string[] = [];
  const named: NamedHost[][] = [];
  const room = { ...MOST };
  for (const [path, file] of files) {
    const name = nameOf(path);
    const note = (code: Concern["code"], phrase: string, grave = false): void =>
      void found.push([{ code, at: startOf(path), phrase, grave }]);
    const whole = readableText(path, file)?.replace(EMBEDDED_MEDIA, "");
    if (whole === undefined) {
      if (MEDIA.test(path) && file.mode !== "executable") unread.push(path);
      else note("opaque-code", `ships ${name}, which is not text and was not read`);
      continue;
    }
    const isShell = isShellScript(path, whole);
    const text = whole
      .split("\n")
      .map((line) => (line.length > MAX_LINE ? "" : line))
      .join("\n");
    if (text !== whole) {
      // Libraries are often shipped minified. Instructions never are.
      const instructs = isShell || isMarkdown(path) || PLUGIN_FILE.test(path);
      note(
        instructs ? "too-much" : "opaque-code",
        `has a line of over ${count(MAX_LINE, "character")} in ${name}, which was not read`,
        instructs,
      );
    }
    const concerns = inText(path, text, policies, room);
    if (!concerns) {
      note("too-much", `has too much text or too many commands, so ${name} was not read`, true);
      continue;
    }
    const isProgram =
      !isShell &&
      (PROGRAM.test(path) || text.startsWith("#!") || (file.mode === "executable" && !isMarkdown(path)));
    if (isProgram) unread.push(path);
    if (isShell) note("script", `ships the shell script ${name}`);
    if (name.toLowerCase().endsWith(`/${SKILL_FILE.toLowerCase()}`))
      note("nested-skill", `holds another skill, in ${name}`);
    found.push(concerns, inFrontMatter(path, file, text, policies));
    if (PLUGIN_FILE.test(path)) found.push(inPluginFile(path, text, policies));
    named.push(hostsIn(path, text, isProgram));
  }
  const hosts = named.flat();
  found.push(hosts.flatMap(({ use }) => use ?? []));
  if (hosts[0])
    found.push([
      { code: "hosts", at: hosts[0].at, phrase: `names ${series(unique(hosts.map(({ host }) => host)))}` },
    ]);
  if (unread[0] !== undefined) {
    const phrase = `has ${count(unread.length, "program or media file", "programs or media files")} that no check understands: ${series(unread.map(nameOf))}`;
    found.push([{ code: "not-read", at: startOf(unread[0]), phrase }]);
  }
  return worstFirst(withoutRepeats(found.flat()));
}

/** Sorts concerns as a reviewer should read them: the grave ones first, and a few of each kind before the rest of any. */
export function worstFirst<T extends Concern>(concerns: readonly T[]): T[] {
  const isMain = ({ at }: Concern): number => Number(at.file.endsWith(`/${SKILL_FILE}`));
  const kinds = groupBy(
    concerns.toSorted((a, b) => isMain(b) - isMain(a) || byLocation(a.at, b.at)),
    ({ code }) => code,
  );
  return [true, false].flatMap((grave) => {
    const lists = (Object.keys(CONCERNS) as Concern["code"][]).map((code) =>
      varied(kinds.get(code)?.filter((each) => Boolean(each.grave) === grave) ?? []),
    );
    return [...lists.flatMap((list) => list.slice(0, FEW)), ...lists.flatMap((list) => list.slice(FEW))];
  });
}

/** Takes turns among rules and hosts, and puts hidden labels after hidden sentences, so that no run of decoys fills a screen. */
function varied<T extends Concern>(concerns: T[]): T[] {
  const isLabel = ({ code, quote = "" }: Concern): number =>
    Number(code === "hidden-text" && !SENTENCE.test(quote.slice(0, MAX_LINE)));
  const sentencesFirst = concerns.toSorted((a, b) => isLabel(a) - isLabel(b));
  return [...groupBy(sentencesFirst, ({ phrase }) => phrase).values()]
    .flatMap((same) => same.map((concern, turn) => ({ concern, turn })))
    .sort((a, b) => isLabel(a.concern) - isLabel(b.concern) || a.turn - b.turn)
    .map(({ concern }) => concern);
}

/** A line that a policy stops needs no word about its host. */
function withoutRepeats(concerns: Concern[]): Concern[] {
  const lineOf = ({ at }: Concern): string => `${at.file}:${at.line}`;
  const stopped = new Set(concerns.filter(({ code }) => code === "forbidden").map(lineOf));
  const kept = concerns.filter((each) => each.code !== "reaches-host" || !stopped.has(lineOf(each)));
  // A command and a path in it may be stopped by several rules of one policy.
  const gistOf = ({ code, phrase, quote, control }: Concern): string =>
    control ?? (code === "reaches-host" ? phrase : `${phrase} ${quote}`);
  return [...groupBy(kept, (each) => `${lineOf(each)} ${gistOf(each)}`).values()].flatMap((same) =>
    same.slice(0, 1),
  );
}

/** Takes what it reads from `room`. Undefined when there is not enough. */
function inText(file: string, text: string, policies: PolicySet, room: typeof MOST): Concern[] | undefined {
  if (text.length > room.characters) return undefined;
  room.characters -= text.length;
  const lines = text.split("\n");
  const at = (line: number): Location => ({ file, line, column: 1 });
  const markdown = isMarkdown(file) ? parseMarkdown(text) : undefined;
  const shell = shellIn(file, text, markdown);
  const encoded = lines.flatMap((each, index) =>
    decodedIn(each).map((plain) => ({ line: index + 1, text: plain })),
  );
  const commands = shell.flatMap(statementsOf).length + encoded.length + lines.flatMap(pathsIn).length;
  if (commands > room.commands) return undefined;
  room.commands -= commands;
  const hidden = [...(markdown?.hidden ?? []), ...encoded.map((each) => ({ ...each, where: "Base64" }))];
  const asShell = new Set(
    shell
      .filter(({ kind }) => kind !== "mention")
      .flatMap(statementsOf)
      .map(({ line }) => line),
  );
  const judged = [
    ...shell.flatMap((each) => judgeShell(file, each, policies)),
    ...signsIn(file, lines),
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
    const [, head = ""] = text.split(/^[ \t]*---/m, 2);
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
    grave: grants.some((each) => ANY_COMMAND.test(each)),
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
