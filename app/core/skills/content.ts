/** What a reviewer of a skill's files could miss. Finding none of it is no proof against prompt injection. */
import { type Diagnostic, error, type Location, startOf } from "../base/diagnostics.ts";
import { decodeLossy, withUnixNewlines } from "../base/text.ts";
import { hashedText, isSkillContent } from "../records/content-hash.ts";
import type { TreeFile } from "../records/files.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { pathIn } from "./folder.ts";
import { skillTextOf } from "./front-matter.ts";

/** Something in a skill that runs code. */
export interface Code {
  at: Location;
  /** Completes "The skill …". */
  phrase: string;
  quote?: string;
}

const INVISIBLE = /\p{Default_Ignorable_Code_Point}|[^\P{Cc}\t\n\f]/gu;
/** Where emoji and some scripts need one such character to be spelled rightly. */
const SPELLING = new RegExp(
  [
    String.raw`(?<=\p{Extended_Pictographic})[\uFE0E\uFE0F]`,
    String.raw`(?<=[\d#*])\uFE0F(?=\u20E3)`,
    String.raw`(?<=\p{Extended_Pictographic}[\uFE0F\p{Emoji_Modifier}]?)\u200D(?=\p{Extended_Pictographic})`,
    String.raw`(?<=[\p{L}\p{Mn}\p{Mc}])(?<=[\u0600-\u0DFF])[\u200C\u200D]`,
  ].join("|"),
  "uy",
);

const INLINE_SHELL = /(?<![^\s])!`[^`\n]+`|^[ \t]*```!.*(?:\n.*)?/gm;
const PROGRAM =
  /^(scripts|bin|hooks|\.claude-plugin)\/|(^|\/)(makefile|\.mcp\.json|package\.json)$|\.([bz]a?sh|sh|fish|pyc?|[cm]?[jt]s|rb|pl|php|lua|ps1|bat|cmd|exe|jar|wasm|so|dll|dylib)$/i;
/** A model reads these whatever their bytes are. */
const PROSE = /\.(md|markdown|txt)$/i;
const MOST_PER_FILE = 5;

function contentFiles({ files }: SkillControl): [inner: string, file: TreeFile][] {
  return [...files].filter(([inner]) => isSkillContent(inner));
}

/** Returns the text of each file that agents are given, by its path from the repository's root. */
export function textsOf(skill: SkillControl): { path: string; text: string }[] {
  return contentFiles(skill).flatMap(([inner, file]) => {
    const text = hashedText(file.read()) ?? (PROSE.test(inner) ? decodeLossy(file.read()) : undefined);
    return text === undefined ? [] : { path: pathIn(skill, inner), text: withUnixNewlines(text) };
  });
}

export function locationOf(file: string, text: string, offset: number): Location {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

export function* checkInvisible(skill: SkillControl): Generator<Diagnostic> {
  for (const { path, text } of textsOf(skill)) {
    let found = 0;
    for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
      SPELLING.lastIndex = index;
      if (SPELLING.test(text)) continue;
      const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
      const message = `U+${code} is invisible to a reviewer, but a model reads it.`;
      yield error(locationOf(path, text, index), "invisible-character", message, "Delete it.");
      if (++found === MOST_PER_FILE) break;
    }
  }
}

export function codeIn(skill: SkillControl): Code[] {
  const found: Code[] = contentFiles(skill)
    .filter(([inner, file]) => file.mode === "executable" || PROGRAM.test(inner) || hasShebang(file))
    .map(([inner]) => ({ at: startOf(pathIn(skill, inner)), phrase: `ships code, in ${inner}` }));
  const skillText = skillTextOf(skill);
  if (!skillText) return found;
  const { path, text, fields } = skillText;
  if (fields.hooks !== undefined) {
    const phrase = "adds hooks, which run outside its permissions";
    found.push({ at: skillText.locate("hooks"), phrase, quote: JSON.stringify(fields.hooks) });
  }
  for (const { 0: quote, index } of text.matchAll(INLINE_SHELL)) {
    const phrase = "runs a command as it loads, outside its permissions";
    found.push({ at: locationOf(path, text, index), phrase, quote });
  }
  return found;
}

function hasShebang(file: TreeFile): boolean {
  const [first, second] = file.read();
  return first === 0x23 && second === 0x21;
}
