/** Says what SQL would do, by the words that begin its statements and clauses. */
import { LIMITS } from "../base/limits.ts";
import { ELLIPSIS } from "../effects/marks.ts";
import { overLimit } from "./over-limit.ts";
import { type SqlDialect, tokenizeSql } from "./sql-tokens.ts";

export type SqlKind = "drop" | "truncate" | "delete_all" | "update_all" | "write";

/** `unknown` is a statement that the text does not show, and so could be of any kind. */
export type SqlFinding = SqlKind | "unknown";

/** The words outside brackets, with `()` for each pair, and likewise the words of each pair. */
interface Statement {
  words: string[];
  groups: string[][];
}

const CHANGES_ROWS = /^(INSERT|UPDATE|DELETE|MERGE)$/;
const WRITES =
  /^(INSERT|UPDATE|DELETE|MERGE|REPLACE|UPSERT|CREATE|ALTER|DROP|TRUNCATE|RENAME|GRANT|REVOKE|LOAD|COMMENT|REFRESH|\\IMPORT|\\RESTORE)$/;
const RUNS_UNSEEN = /^(CALL|EXEC|EXECUTE|PREPARE|SOURCE|\\(I|IR|INCLUDE|GEXEC|READ))$/;
/** The statement proper comes later: after a common table expression, a condition, or T-SQL with no semicolon. */
const LEADS_IN = /^(WITH|BEGIN|IF|ELSE|ELSIF|FOR|FOREACH|WHILE|LOOP|DECLARE|USE|SET|PRINT|EXPLAIN)$/;
const HOLDS_DATA =
  /^((FOREIGN|EXTERNAL|TRANSIENT|ICEBERG|HYBRID|SNAPSHOT|PLUGGABLE) )?(TABLES?|DATABASE|SCHEMA|KEYSPACE|TABLESPACE|CATALOG|OWNED)\b(?! (FUNCTION|ROLE|LINK|SCOPED|INTEGRATION) \S)/;
const NO_COLUMN =
  /^(CONSTRAINT|INDEX|KEY|PRIMARY|FOREIGN|UNIQUE|CHECK|DEFAULT|NOT|IDENTITY|EXPRESSION|PROJECTION|ROW|ALL|PERIOD (FOR|IF)|SEARCH OPTIMIZATION|CLUSTERING KEY|(?!COLUMN )(\w+ )+(POLICY|FIELDS?))\b/;
/** T-SQL needs no semicolon. Outside brackets, these words cannot go on a statement of the kind before them. */
const PLAIN = /^(SELECT|INSERT|UPDATE|DELETE|DROP|TRUNCATE|USE|PRINT|(CREATE|ALTER) TABLE)\b/;
const BEGINS_ANEW = /^(DROP (TABLE|DATABASE)|TRUNCATE TABLE|DELETE FROM|UPDATE \S+( \. \S+)* SET)\b/;

function beginsAnew(words: string[], tokens: string[], at: number): boolean {
  const [verb = ""] = words;
  if (tokens[at] === "SELECT") return /^(UPDATE|DELETE)$/.test(verb);
  if (!/^(DROP|TRUNCATE|DELETE|UPDATE)$/.test(tokens[at] ?? "")) return false;
  const isPlain = PLAIN.test(`${verb.slice(0, 9)} ${words[1]?.slice(0, 9)}`);
  return isPlain && BEGINS_ANEW.test(tokens.slice(at, at + 7).join(" "));
}

function statementsIn(tokens: string[]): Statement[] {
  const statements: Statement[] = [];
  let open: string[][] = [];
  const all = [";", ...tokens];
  for (const [at, token] of all.entries()) {
    if (token === ";" || (open.length === 1 && beginsAnew(open[0] ?? [], all, at))) {
      const words = token === ";" ? [] : [token];
      statements.push({ words, groups: [] });
      open = [words];
    } else if (token === "(") {
      const group: string[] = [];
      open.at(-1)?.push("()");
      open.push(group);
      statements.at(-1)?.groups.push(group);
    } else if (token !== ")") open.at(-1)?.push(token);
    else if (open.length > 1) open.pop();
  }
  return statements;
}

/** Says whether a `DELETE` or `UPDATE` reaches every row. `from` is where a condition could begin. */
function reach(words: string[], from: number, kind: SqlKind): SqlFinding[] {
  if (words.some((word) => /^(LIMIT|TOP|JOIN)$/.test(word))) return [];
  const where = words.indexOf("WHERE");
  if (where === -1) return words.length > from && words.at(-1) === ELLIPSIS ? ["unknown"] : [kind];
  const [condition = ""] = words
    .slice(where + 1)
    .join(" ")
    .split(/ (?:RETURNING|ORDER) /, 1);
  return condition.split(" OR ").some((part) => /^(TRUE|1|(\w+) = \2)$/.test(part)) ? [kind] : [];
}

/** The tables that a `DROP`, `TRUNCATE` or `DELETE` names are all temporary. */
function areTemporary(words: string[], temporary: ReadonlySet<string>): boolean {
  const names = words.filter((word) => !/^(DROP|TRUNCATE|DELETE|FROM|TABLE|IF|EXISTS|CASCADE|,)$/.test(word));
  return names.length > 0 && names.every((name) => name.startsWith("#") || temporary.has(name));
}

function destruction(words: string[]): SqlFinding[] {
  const [verb, object = ""] = words;
  switch (verb) {
    case "TRUNCATE":
      return ["truncate"];
    case "DELETE": {
      // Several dialects need no FROM.
      const namesTable = /^DELETE (\[ )?\S+( \])?( \. (\[ )?\S+( \])?)*($|( \S+)? (WHERE|OUTPUT) )/;
      return words.includes("FROM") || namesTable.test(words.slice(0, 16).join(" "))
        ? reach(words, 3, "delete_all")
        : [];
    }
    case "UPDATE":
      if (!words.includes("SET") || !words.some((word) => word === "=" || word === ELLIPSIS)) return [];
      return reach(words, words.at(-2) === "=" ? words.length : 0, "update_all");
    case "DROP": {
      if (object === ELLIPSIS) return ["unknown"];
      const takesData = /^(TYPE|DOMAIN|EXTENSION|USER)$/.test(object) && words.includes("CASCADE");
      return takesData || HOLDS_DATA.test(words.slice(1, 5).join(" ")) ? ["drop"] : [];
    }
    case "CREATE":
      if (words[2] !== "REPLACE" || words[3] === "EXTERNAL") return [];
      return HOLDS_DATA.test(words.slice(3, 7).join(" ")) ? ["drop"] : [];
    case "INSERT":
    case "LOAD":
      return words.includes("OVERWRITE") && !words.some((word) => /^(PARTITIONS?|DIRECTORY)$/.test(word))
        ? ["truncate"]
        : [];
    case "ALTER":
      return object === "TABLE" ? alteration(words) : [];
    default:
      return [];
  }
}

function alteration(words: string[]): SqlFinding[] {
  const after = (at: number): string => words.slice(at + 1, at + 4).join(" ");
  if (words.some((word, at) => word === "TRUNCATE" && words[at + 1] !== "()")) return ["truncate"];
  const dropsColumn = (word: string, at: number): boolean =>
    word === "DROP" ? !NO_COLUMN.test(after(at)) : word === "CLEAR" && words[at + 1] === "COLUMN";
  if (words.some(dropsColumn)) return ["drop"];
  // ClickHouse changes rows in this way.
  if (!words.includes("WHERE") || words.includes("TTL")) return [];
  if (words.includes("DELETE")) return reach(words, 0, "delete_all");
  return words.includes("UPDATE") ? reach(words, 0, "update_all") : [];
}

function findingsOf({ words, groups }: Statement, temporary: ReadonlySet<string>): SqlFinding[] {
  const [first = ""] = words;
  if (
    first === "EXPLAIN" &&
    ![...words.slice(0, 2), ...(groups[0] ?? [])].some((w) => /^ANALY[SZ]E$/.test(w))
  )
    return [];
  const leadsIn = LEADS_IN.test(first);
  const isVerb = (word: string, at: number): boolean =>
    (WRITES.test(word) || RUNS_UNSEEN.test(word)) &&
    // Not `FOR UPDATE`, a column named `comment` or the function `replace()`.
    (at === 0 || (!/^(FOR|KEY|\.)$/.test(words[at - 1] ?? "") && isStatement(words, at)));
  const start = (leadsIn ? words : [first]).findIndex(isVerb);
  const parts = [
    ...(start === -1 ? [] : [words.slice(start)]),
    ...groups.filter(([verb = "", next]) => leadsIn && CHANGES_ROWS.test(verb) && next !== "()"),
  ];
  const found = parts.flatMap((part): SqlFinding[] => {
    if (RUNS_UNSEEN.test(part[0] ?? "")) return ["unknown"];
    return ["write", ...(areTemporary(part, temporary) ? [] : destruction(part))];
  });
  if (first.startsWith(ELLIPSIS)) found.push("unknown");
  if (first === "COPY" && words.includes("FROM")) found.push("write");
  return found;
}

const isStatement = (words: string[], at: number): boolean =>
  words[at + 1] !== "()" && !/^(COMMENT|LOAD|SOURCE|REFRESH)$/.test(words[at] ?? "");

/** Lists what SQL would do. Strings, comments, the bodies of routines and what it rolls back do nothing. */
export function readSql(sql: string, likely: SqlDialect): SqlFinding[] {
  if (sql.length > LIMITS.commandLength) throw overLimit("the SQL is too long to read");
  let { tokens, isWhole } = tokenizeSql(sql, likely);
  if (!isWhole) {
    const other = tokenizeSql(sql, likely === "mysql" ? "standard" : "mysql");
    if (other.isWhole) ({ tokens, isWhole } = other);
  }
  const found = new Set<SqlFinding>(isWhole ? [] : ["unknown"]);
  const temporary = new Set<string>();
  let uncommitted: Set<SqlFinding> | undefined;
  const commit = (): void => {
    for (const finding of uncommitted ?? []) found.add(finding);
    uncommitted = undefined;
  };
  let isInRoutine = false;

  for (const statement of statementsIn(tokens)) {
    const { words } = statement;
    const head = words.slice(0, 8).join(" ");
    if (isInRoutine) isInRoutine = !/^END(?! (IF|LOOP|WHILE|CASE|REPEAT))\b/.test(head);
    else if (/^(BEGIN|START)( TRAN\w*| WORK| IMMEDIATE)?$/.test(head)) uncommitted ??= new Set();
    else if (/^ROLLBACK( TRAN\w*| WORK)?$/.test(head)) uncommitted = undefined;
    else {
      // MySQL commits before and after it changes a definition.
      if (/^(COMMIT|END)\b/.test(head) || (likely === "mysql" && /^(CREATE|ALTER|DROP|TRUNC)/.test(head)))
        commit();
      const [, name] = /^CREATE TEMP\w* TABLE (?:IF NOT EXISTS )?(\S+)/.exec(head) ?? [];
      if (name) temporary.add(name);
      isInRoutine = words[0] === "CREATE" && words.includes("BEGIN") && words.at(-1) !== "END";
      for (const finding of findingsOf(statement, temporary)) (uncommitted ?? found).add(finding);
    }
  }
  commit();
  return [...found];
}
