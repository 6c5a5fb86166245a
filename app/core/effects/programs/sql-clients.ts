/** Finds the SQL that a program is given. What it does is read only if a rule asks, by `sql-engine.ts`. */
import { isStdin, textWrittenTo } from "../emit.ts";
import { isKnown, shown } from "../marks.ts";
import type { Arguments } from "./arguments.ts";
import type { Invocation } from "./invocation.ts";

interface Client {
  /** One of these words makes it a client. */
  when?: string;
  /** Options whose value is SQL, and those that name a file of it. */
  text?: string;
  file?: string;
  /** The operands after so many are SQL. */
  after?: number;
}

const EXECUTE = { text: "-e --execute", file: "-f --file" };
const QUERY = { text: "-q --query", file: "-f --filename --queries-file" };
const COMMAND = { text: "-c --command", file: "-f --file" };

const CLIENTS = new Map(
  Object.entries<Client>({
    "psql pgcli usql vsql ysqlsh": COMMAND,
    "mysql mariadb mysqlsh mycli litecli cqlsh trino presto hive beeline spark-sql": EXECUTE,
    "clickhouse clickhouse-client snowsql": QUERY,
    "sqlite3 sqlite duckdb": { text: "-c -s -cmd", file: "-f -init", after: 1 },
    sqlcmd: { text: "-Q -q --query", file: "-i --input-file" },
    "sqlplus pscale": {},
    cockroach: { ...EXECUTE, when: "sql" },
    "snow dolt": { ...QUERY, when: "sql" },
    "heroku fly flyctl railway": { ...COMMAND, when: "pg:psql psql connect" },
    "wrangler prisma": { ...COMMAND, when: "execute" },
    "bq supabase": { when: "query", file: "-f --file", after: 1 },
    turso: { when: "shell", after: 3 },
    "aws gcloud": {
      when: "execute-statement batch-execute-statement start-query-execution execute-sql ddl",
      text: "--sql --sqls --statement --query-string --ddl",
    },
    "python manage.py django-admin rails php": { when: "dbshell dbconsole db" },
  }).flatMap(([names, client]) => names.split(" ").map((name) => [name, client] as const)),
);

/** Tells whether a command names a program that does nothing but run SQL. */
export function namesSqlClient(command: string): boolean {
  return command.split(/[^\w-]+/).some((word) => CLIENTS.has(word) && !CLIENTS.get(word)?.when);
}

/** Notes on a run the SQL that it has from its options, its operands, a file or its input. */
export function noteSql(call: Invocation, { subcommand, operands, values, unlisted }: Arguments): void {
  const { run } = call;
  const client = CLIENTS.get(run.program);
  if (!client) return;
  const given = (options = ""): string[] =>
    [...values, ...unlisted].flatMap(({ option, value }) =>
      options.split(" ").includes(option) ? value : [],
    );
  const taken = new Set([...given(client.text), ...given(client.file)]);
  const words = [...subcommand, ...operands].filter((word) => !(isKnown(word) && taken.has(word)));
  if (client.when?.split(" ").some((word) => words.includes(word)) === false) return;
  const isEmbedded = client.after !== undefined && !client.when;
  // A database in memory ends with the program.
  const isInMemory = isEmbedded && /^$|^(file:)?:memory:/.test(words[0] ?? "");
  if (isInMemory && !/\battach\b|^\.open/im.test([...call.args, call.stdin].join("\n"))) return;

  const texts = [
    ...given(client.text),
    ...given(client.file).map((file) => (isStdin(file) ? call.stdin : textWrittenTo(call, file))),
    ...words.slice(client.after ?? words.length),
  ];
  if (call.piped && (texts.length === 0 || client.after !== undefined)) texts.push(call.stdin);
  if (texts.length > 0) run.sql = shown(texts.join("\n;"));
}
