/**
 * Cuts SQL into words, with strings and comments set aside. There is no parser here because those on npm refuse
 * everyday statements such as `DROP SCHEMA a CASCADE`, and take exponential time on nested brackets.
 */
import { ELLIPSIS } from "../effects/marks.ts";

/** The dialects differ, for this purpose, in whether a backslash escapes a quote and `#` begins a comment. */
export type SqlDialect = "standard" | "mysql";

/** Every string is this token. */
const STRING = "'";

const TOKEN =
  /\s+|--|\/\*(?:!\d*)?|\*\/|\$(?:[A-Za-z_]\w{0,62})?\$|[Ee]'|#{0,2}[\p{L}\p{N}_…@][\p{L}\p{N}_…$]*|[^]/uy;

/** Finds the end of a quoted text that begins at `from`, or -1. A doubled quote reads as two texts. */
function endOfQuote(sql: string, from: number, quote: string, escapes: boolean): number {
  for (let at = from; at < sql.length; at++) {
    if (sql[at] === quote) return at + 1;
    if (escapes && sql[at] === "\\") at++;
  }
  return -1;
}

function endOf(sql: string, from: number, closer: string): number {
  const at = sql.indexOf(closer, from);
  return at === -1 ? -1 : at + closer.length;
}

/** What comes just before a string that is run, as in `EXECUTE format('DROP TABLE %I', name)`. */
const RUNS_STRING = /\b(EXEC|EXECUTE)( IMMEDIATE| FORMAT| SP_EXECUTESQL| SP_MSFOREACHTABLE)?( \()?( N)?$/;

const runsString = (tokens: string[]): boolean =>
  RUNS_STRING.test(
    tokens
      .slice(-4)
      .map((token) => (token.startsWith('"') ? STRING : token.slice(0, 20)))
      .join(" "),
  );

/** The statements in a string that is run. Unless `after` shows that it ends there, more is joined to it. */
function tokensOfRun(text: string, after: string, dialect: SqlDialect): string[] {
  const more = /^\s*([;,)]|$)/.test(after) ? [] : [ELLIPSIS, ELLIPSIS];
  return [";", ...tokenizeSql(text, dialect).tokens, ...more, ";"];
}

/** Lists the tokens in upper case. `isWhole` is false if a string or comment is left open. */
export function tokenizeSql(sql: string, dialect: SqlDialect): { tokens: string[]; isWhole: boolean } {
  const tokens: string[] = [];
  const isMysql = dialect === "mysql";
  let isLineStart = true;
  /** The mark that closes the body of a `DO`, which runs at once and so is no string. */
  let block: string | undefined;
  /** What MySQL's client has been told to take for the end of a statement. */
  let delimiter = ";";
  for (let at = 0; at < sql.length;) {
    TOKEN.lastIndex = at;
    const isEnd = sql.startsWith(delimiter, at);
    const token = isEnd ? delimiter : (TOKEN.exec(sql)?.[0] ?? "");
    const startsStatement = (tokens.at(-1) ?? ";") === ";";
    const skipLine = (): number => (sql.includes("\n", at) ? sql.indexOf("\n", at) : sql.length);
    at += token.length;
    if (/^\s/.test(token)) {
      isLineStart ||= token.includes("\n");
      continue;
    }
    if (isEnd) tokens.push(";");
    else if (startsStatement && /^delimiter$/i.test(token)) {
      delimiter = /^ +(\S+)/.exec(sql.slice(at, at + 20))?.[1] ?? ";";
      at = skipLine();
    } else if (token === "--" || (isMysql && token.startsWith("#"))) at = skipLine();
    else if (token === "/*") at = endOf(sql, at, "*/");
    else if (token === "\\" || (token === "." && startsStatement)) {
      // A command to the client, as `\c shop` or `.tables`. MySQL's `\G` only ends a statement.
      const [name = ""] = /^\w*/.exec(sql.slice(at, at + 20)) ?? [];
      tokens.push(";", `\\${name.toUpperCase()}`, ";");
      at = isMysql && /^g$/i.test(name) ? at + 1 : skipLine();
    } else if (/^(['"`]|e')$/i.test(token)) {
      const [start, quote] = [at, token.slice(-1)];
      at = endOfQuote(sql, at, quote, token.length > 1 || (isMysql && quote !== "`"));
      const text = sql.slice(start, at - 1);
      if (quote !== "'") tokens.push(`"${text.toUpperCase()}`);
      // It holds no quote of its own, so this goes one level deep.
      else if (at !== -1 && !text.includes("'") && runsString(tokens))
        for (const inner of tokensOfRun(text, sql.slice(at, at + 20), dialect)) tokens.push(inner);
      else tokens.push(STRING);
    } else if (/^\$.*\$$/.test(token)) {
      const opens = block === undefined && (tokens.at(-1) === "DO" || tokens.at(-3) === "DO");
      if (opens || isMysql || token === block) {
        block = opens ? token : undefined;
        tokens.push(";");
      } else {
        at = endOf(sql, at, token);
        tokens.push(STRING);
      }
    } else if (isLineStart && /^go$/i.test(token)) tokens.push(";");
    // MySQL runs what is inside `/*! … */`.
    else if (!token.startsWith("/*") && token !== "*/") tokens.push(token.toUpperCase());
    if (at === -1) return { tokens, isWhole: false };
    isLineStart = false;
  }
  return { tokens, isWhole: true };
}
