/** Where each client of a database takes its SQL from. */

export interface SqlClient {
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

export const SQL: Record<string, SqlClient> = {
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
};
