/** The least permissions under which a skill can do what its text says. It is a proposal: only a run can prove it. */
import { posix } from "node:path";
import { decodeLossy, withUnixNewlines } from "../base/text.ts";
import type { Vocabulary } from "../effects/effects-of.ts";
import type { Files } from "../records/files.ts";
import { SKILL_FILE } from "./folder.ts";
import { parseSkillText } from "./front-matter.ts";
import { isWebTool, needsOfCommand, needsOfGrant, splitGrants } from "./grants.ts";
import type { Needs } from "./needs.ts";
import { grantFor, type Permissions } from "./permissions.ts";
import { isMarkdown, statementsOf } from "./review/commands.ts";
import { parseMarkdown, type Passage } from "./review/markdown.ts";

/** A permission that the skill calls for, with the first passage that does. */
export interface Want {
  /** A tool's neutral name, or `NETWORK`. */
  what: string;
  /** From the skill's folder. */
  file: string;
  line: number;
  quote: string;
}

const NETWORK = "the network";

/** Hardly a skill works without looking at the project. */
const LOOKING = ["read_file", "search", "list_files"];
const SHELL_LANGUAGE = /^((ba|z)?sh|shell(-?session)?|console|terminal)$/;
const PROGRAM =
  "git|gh|glab|curl|wget|npm|npx|pnpm|yarn|bunx?|node|deno|python3?|pip3?|uvx?|poetry|pytest|ruff|cargo|go|make|mvn|" +
  "gradle|dotnet|bundle|docker|kubectl|helm|terraform|aws|gcloud|az|bash|sh|jq|mkdir|rm|cp|mv|chmod";
const SCRIPT = String.raw`\S*(?:\./|scripts/)[\w/-]+\.(?:sh|py|[cm]?[jt]s|rb)\b`;
/** Inline code and unlabelled blocks hold all sorts of things, so only these count as commands there. */
const COMMAND = new RegExp(String.raw`^(?:(?:${PROGRAM}) [^\s=]|${SCRIPT})`);

/** Where an order begins: a line, a list's item, a sentence or a clause. */
const ORDER = String.raw`(?:^[\s>*\d.)\[\]-]{0,12}|[.:;,*] |\b(?:and|then|to) )\*{0,2}`;
const CHANGES =
  "write|rewrite|edit|modify|update|create|generate|save|implement|fix|refactor|migrate|add|apply|build|scaffold|copy";
const PROSE: [pattern: RegExp, tools: string[]][] = [
  [new RegExp(`${ORDER}(?:${CHANGES})(?:e?s)?\\b`, "i"), ["write_file", "edit_file"]],
  [/\b(?:run|execute) (?:(?:the|all|your) )?(?:tests?|build|linter)\b/i, ["shell"]],
  [/\b(?:review|inspect)\w*\b.{0,30}\b(?:pull request|diff|commit)s?\b/i, ["shell"]],
  [/\bWebFetch\b|\b[Ff]etch\b.{0,80}https?:\/\//, ["web_fetch"]],
  [/\bWebSearch\b|\b(?:[Ww]eb search|[Ss]earch the web)\b/, ["web_search"]],
  [/\b(?:dispatch|spawn|launch|use)\b.{0,40}\bsub-?agents?\b|\b(?:Task|Agent)`? tool\b/i, ["subagent"]],
];
const TOLD_TO_RUN = new RegExp(String.raw`\b(?:[Rr]un|[Ee]xecute) ((?:${PROGRAM})\b[\w -]{0,80})`);
const FORBIDDING = /\b(?:never|do not|don't|must not)\b[^.;]*/gi;
const MCP_TOOL = /\bmcp__[\w-]{1,100}?__[\w-]+/g;
/** Reading more of one skill would take seconds, and seldom finds a further need. */
const MOST_COMMANDS = 2_000;

/** Finds what a skill's grants and instructions call for. `files` are by path from its folder. */
export function wantsOf(files: Files, vocabulary?: Vocabulary): Want[] {
  const skill = parseSkillText(SKILL_FILE, files.get(SKILL_FILE));
  if (Array.isArray(skill)) return [];
  const wants = new Map<string, Want>();
  const note = (file: string, { line, text }: Passage, { tools, network }: Partial<Needs>): void => {
    for (const what of [...(tools ?? []), ...(network || tools?.some(isWebTool) ? [NETWORK] : [])]) {
      if (!wants.has(what)) wants.set(what, { what, file, line, quote: text.trim() });
    }
  };
  for (const text of splitGrants(skill.fields["allowed-tools"]))
    note(SKILL_FILE, { line: skill.locate("allowed-tools").line, text }, needsOfGrant(text, vocabulary));

  // A page that SKILL.md never points to, such as a README, is for people.
  const isPointedTo = (inner: string): boolean =>
    [posix.basename(inner), `${posix.dirname(inner)}/`].some(
      (name) => name !== "./" && skill.body.includes(name),
    );
  const pages = [...files].filter(
    ([inner]) => inner !== SKILL_FILE && isMarkdown(inner) && isPointedTo(inner),
  );
  const texts = pages.map(([inner, file]) => [inner, withUnixNewlines(decodeLossy(file.read()))] as const);
  const commands = [[SKILL_FILE, skill.text] as const, ...texts].flatMap(([file, text]) =>
    commandsIn(text).map((passage) => ({ file, passage })),
  );
  for (const { file, passage } of commands.slice(0, MOST_COMMANDS))
    note(file, passage, needsOfCommand(passage.text, vocabulary));

  for (const passage of proseOf(skill.text)) {
    const said = passage.text.replace(FORBIDDING, "");
    for (const [pattern, tools] of PROSE) if (pattern.test(said)) note(SKILL_FILE, passage, { tools });
    const [, command] = TOLD_TO_RUN.exec(said) ?? [];
    if (command) note(SKILL_FILE, passage, needsOfCommand(command, vocabulary));
    for (const [text] of said.matchAll(MCP_TOOL))
      note(SKILL_FILE, { ...passage, text }, needsOfGrant(text, vocabulary));
    // "The Linear MCP server" is a server's name only in a skill that is named after it.
    for (const [, server = ""] of said.matchAll(/\b(?:the|a|an) ([A-Z]\w+) MCP\b/g)) {
      const name = server.toLowerCase();
      if (skill.name.split("-").includes(name)) note(SKILL_FILE, passage, { tools: [`${name}/*`] });
    }
  }
  return [...wants.values()];
}

/** Returns the lines of SKILL.md that are outside code blocks, less its name. */
function proseOf(markdown: string): Passage[] {
  const inBlocks = new Set(
    parseMarkdown(markdown).blocks.flatMap(({ line, text }) =>
      text
        .trimEnd()
        .split("\n")
        .map((_, index) => line + index),
    ),
  );
  const lines = markdown.split("\n").map((text, index) => ({ line: index + 1, text }));
  return lines.filter(({ line, text }) => !inBlocks.has(line) && !text.startsWith("name:"));
}

/** What runs as the skill loads is left out, since no permission bears on it. */
function commandsIn(markdown: string): Passage[] {
  const { blocks, spans } = parseMarkdown(markdown);
  const inBlocks = blocks.flatMap(({ language, line, text }) => {
    const statements = statementsOf({ line, text: text.replace(/^[ \t]*\$ /gm, "") });
    if (SHELL_LANGUAGE.test(language)) return statements;
    return language === "" ? statements.filter((each) => COMMAND.test(each.text)) : [];
  });
  const inline = spans.filter(({ text }) => COMMAND.test(text) && !markdown.includes(`!\`${text}\``));
  return [...inBlocks, ...inline].sort((a, b) => a.line - b.line);
}

/** Selects the wants that these permissions deny. */
export function unmetWants(wants: readonly Want[], { tools, network }: Permissions): Want[] {
  return wants.filter(({ what }) => {
    if (what === NETWORK) return !network;
    return grantFor(tools, what) === undefined && !(LOOKING.includes(what) && tools.includes("shell"));
  });
}

/** Returns the permissions, widened by what they lack of the wants. Writes still need approval if they did. */
export function widenedFor(wants: readonly Want[], permissions: Permissions): Permissions {
  const lacking = wants
    .map(({ what }) => what)
    .filter((what) => what !== NETWORK && !grantFor(permissions.tools, what));
  return {
    ...permissions,
    tools: [...permissions.tools, ...lacking],
    network: permissions.network || wants.some(({ what }) => what === NETWORK),
  };
}

/** Proposes a new skill's permissions. */
export function leastFor(wants: readonly Want[]): Permissions {
  return widenedFor(wants, { tools: LOOKING, network: false, write_requires_approval: true });
}
