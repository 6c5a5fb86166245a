/**
 * Times the readers behind the matcher keys on a call and on one eight times as long, in shapes that are hard for them.
 * A ratio is the time per character of the long call over that of the short one: 1 is linear, and 8 is quadratic.
 */
import type { Call } from "../../app/core/effects/call.ts";
import type { PolicySet } from "../../app/core/policy/policy-set.ts";
import { readSql } from "../../app/core/policy/sql-engine.ts";
import { judge, packSnapshot, setOf, setWithRules, shell } from "../support/policies.ts";
import { atMost } from "./measure.ts";

const PIECES = Number(process.env.BENCH_PIECES ?? 250);
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const GROWTH = 8;
const LIMIT = 2.5;

/** Makes an input of so many pieces, and returns the work of reading it. */
type Shape = (pieces: number) => () => void;

const numbered = (pieces: number, piece: string) =>
  Array.from({ length: pieces }, (_, at) => piece.replaceAll("№", String(at).padStart(6, "0"))).join("");

/** SQL is read so quickly that it needs more pieces to be timed. */
const sql =
  (start: string, piece: string): Shape =>
  (pieces) => {
    const text = start + numbered(pieces * 8, piece);
    return () => void [readSql(text, "standard"), readSql(text, "mysql")];
  };

const call =
  (set: PolicySet, make: (pieces: number) => Call): Shape =>
  (pieces) => {
    const made = make(pieces);
    return () => {
      // A call that is refused for its size is not read, and its time would say nothing.
      const { matches } = judge(set, { ...made });
      if (matches.some(({ rule }) => rule === "over-limit"))
        throw new Error(`${pieces} pieces are over a limit.`);
    };
  };

const command = (set: PolicySet, start: string, piece: string, end = ""): Shape =>
  call(set, (pieces) => shell(start + numbered(pieces, piece) + end));

const about = (match: object) => setWithRules({ match });
const packs = setOf(packSnapshot());
const text = about({ text: "^Co-authored-by:" });
const becomes = about({ write: "**", becomes: "\\Anever" });
const commits = about({ commits: "data/**" });
const pipedTo = about({ run: "make", piped_to: "tail" });
const background = about({ run: "make", background: true });
const samePath = setWithRules({
  match: { write: "**" },
  requires: { match: { read: "**" }, same_path: true },
});

const SHAPES: Record<string, Shape> = {
  "sql: statements": sql("", "delete from t№ where a = 'b';\n"),
  "sql: no semicolons": sql("", "update t№ set a = 1 where b "),
  "sql: open brackets": sql("with a as ", "(delete "),
  "sql: conditions": sql("delete from a where ", "b = № or "),
  "sql: alterations": sql("alter table a ", "drop constraint c№, "),
  "sql: temporary tables": sql("", "create temp table t№ (a int); drop table t№;"),
  "sql: dollar quotes": sql("select ", "$a№$ "),
  "sql: comments": sql("", "# /* -- */ \\a\n"),
  "sql: strings that are run": sql("", "execute 'select №' "),
  "sql: one word": sql("delete ", "aaaaaaaa"),
  "sql: a client's options": command(packs, "psql", " -c 'select №'"),
  "sql: a tool's arguments": call(packs, (pieces) => ({
    tool: "mcp__db__run_sql",
    input: { statements: numbered(pieces * 8, "select №;").split(";") },
  })),
  "text: paragraphs": command(text, "git commit", " -m 'line №'"),
  "text: commits": command(text, "", "git commit -m 'Fix №'; "),
  "text: commits from files": command(text, "", "echo № > m; git commit -F m; "),
  "text: fields": command(text, "gh api repos/a/b/issues", " -f body=№"),
  "becomes: one file": command(becomes, "echo > a; ", "echo № >> a; "),
  "becomes: many files": command(becomes, "", "echo a > f№; "),
  "becomes: edits": call(becomes, (pieces) => ({
    tool: "MultiEdit",
    input: {
      file_path: "a",
      edits: Array.from({ length: pieces }, () => ({ old_string: "a", new_string: "b" })),
    },
  })),
  "commits: files": command(commits, "git add", " src/f№.ts", "; git commit -m a"),
  "commits: adds": command(commits, "", "git add data/f№.csv; ", "git commit -m a"),
  "commits: commits": command(commits, "", "git commit -am №; "),
  "piped_to: one pipeline": command(pipedTo, "make", " | p№"),
  "piped_to: one group": command(pipedTo, "{ ", "make №; ", "} | cat"),
  "background: jobs": command(background, "", "make № & ", "wait"),
  "same_path: files": command(samePath, "", "cat f№; echo a > f№; "),
  "run: options before the command": command(packs, "kubectl", " --o№ v", " get pods"),
  "run: targets": command(packs, "make", " t№"),
  "stores: piped commands": command(packs, "redis-cli <<E\n", "get k№\n", "E"),
};

/** Milliseconds of the processor's time, which other work on the machine hardly changes. */
function timeOf(work: () => void, times: number): number {
  const start = process.cpuUsage();
  for (let done = 0; done < times; done++) work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

for (const [name, shape] of Object.entries(SHAPES)) {
  const [short, long] = [shape(PIECES), shape(PIECES * GROWTH)];
  const rounds = Array.from({ length: ROUNDS }, () => [timeOf(short, GROWTH), timeOf(long, 1)]);
  const [shorts, longs] = [0, 1].map((at) => Math.min(...rounds.map((round) => round[at])));
  atMost(`${name}, ${longs.toFixed(0)} ms`, longs / shorts, LIMIT);
}
