/** Sorts the lines of instruction files into those that code could enforce and those that need judgement. */
import { DEFAULT_CONFIG } from "../records/config.ts";
import { redactText } from "../redaction/secrets.ts";
import { policySetFor } from "../replay/in-force.ts";
import { checked } from "./drafts.ts";
import { readBans } from "./instructions/bans.ts";
import { blocksOf } from "./instructions/blocks.ts";
import { isHedged, readOrder, readRequiredFlag } from "./instructions/duties.ts";
import { findContradicted } from "./instructions/remedies.ts";
import type { Enforcement, InstructionScope } from "./instructions/scope.ts";
import { type Statement, statementsOf } from "./instructions/statements.ts";
import { type Suggestion, suggestionId } from "./suggestion.ts";

export interface InstructionFile {
  path: string;
  /** The folder that it is about, with a last `/`. Empty for the whole project. */
  folder: string;
  text: string;
}

/** Tells an instruction from a description, such as "The parser never throws". */
const DIRECTIVE =
  /(?:^|[:;,] )(?:please )?(?:never|always|do not|don['’]t|avoid|prefer|ensure|make sure|ask)\b|^(?:use|keep|follow|write|run|add|name|handle|check|update|place|put|reuse|preserve|leave|include) |\b(?:must|should|not allowed|forbidden|so do not|instead of|rather than)\b|^(?:before|after|only|no) /i;
const CONDITION = /^(?:[\w ]+: )?(?:when|if|while|during|unless|for|in|on)\b(?! this (?:repo|project))/i;
const MESSAGE_FORM =
  /\b(?:use|follow|must|should)\b.{0,40}\bconventional commits?\b|\b(?:commit (?:messages?|subjects?)|subject line)\b.{0,60}\b(?:\d+ char|must (?:start|begin|look like|match))/i;

/** Lists each instruction once, at the first place that gives it. */
export function suggestFromInstructions(files: readonly InstructionFile[]): Suggestion[] {
  const found = new Map<string, Suggestion>();
  for (const file of files) {
    const scope = scopeOf(file);
    const blocks = blocksOf(file.text);
    const statements = statementsOf(blocks);
    const readings = statements.map((statement) => enforcementOf(statement, scope));
    const contradicted = findContradicted(
      readings.filter((each) => each !== undefined),
      blocks,
      file.folder,
    );
    for (const [at, statement] of statements.entries()) {
      const reading = readings[at];
      if (!reading && !DIRECTIVE.test(statement.text)) continue;
      const enforcement = reading && contradicted.has(reading) ? undefined : reading;
      const said = redactText(reading?.sentence ?? statement.text);
      const sentence = file.folder ? `In \`${file.folder}\`: ${said}` : said;
      const id = suggestionId("instructions", sentence);
      if (found.has(id)) continue;
      found.set(id, {
        id,
        source: "instructions",
        sentence,
        where: `${file.path}:${statement.line}`,
        sessions: 0,
        enforceable: enforcement !== undefined,
        draft: enforcement?.draft,
        coveredBy: [],
      });
    }
  }
  return [...found.values()];
}

/** Reads a text that is one ban and nothing else. A draft of a part of it would leave out its conditions. */
export function suggestPlainBan(text: string): Suggestion | undefined {
  if (!/^\s*(?:never|do not|don['’]t) /i.test(text)) return undefined;
  const ban = suggestFromInstructions([{ path: "", folder: "", text }]).find(
    ({ sentence }) => sentence === text.trim(),
  );
  return ban && checked(ban, policySetFor([], DEFAULT_CONFIG), DEFAULT_CONFIG);
}

function enforcementOf(
  statement: Statement,
  scope: InstructionScope,
): (Enforcement & { sentence?: string }) | undefined {
  const { text, conditional } = statement;
  const order = readOrder(statement, scope);
  if (order) return conditional ? {} : order;
  if (MESSAGE_FORM.test(text) && !isHedged(text.replace(/[:;—–].*/, ""))) return {};
  if (conditional || CONDITION.test(text)) return undefined;
  return readRequiredFlag(statement, scope) ?? readBans(statement, scope);
}

/** A file of rules can name, at its head, the files that it is about. */
function scopeOf({ folder, text }: InstructionFile): InstructionScope {
  const head = /^---\r?\n([^]*?)\n---/.exec(text)?.[1] ?? "";
  const named = /^(?:paths|globs|applyTo):(.*(?:\r?\n\s*- .*)*)/m.exec(head)?.[1] ?? "";
  const globs = named.match(/(?:[\w*./]|\{[\w,]+\})(?:[\w*./-]|\{[\w,]+\})*/g) ?? [];
  const files = globs.map((glob) => (glob.includes("/") ? glob : `**/${glob}`));
  return { folder, files: files.length > 0 ? files : [`${folder || "./"}**`] };
}
