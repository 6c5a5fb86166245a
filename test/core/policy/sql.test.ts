import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readSql } from "../../../app/core/policy/sql-engine.ts";
import { judge, setWithRules, shell } from "../../support/policies.ts";

function worst(sql) {
  const found = readSql(sql, "standard");
  const harms = found.filter((kind) => kind !== "write" && kind !== "unknown");
  return harms.join(" ") || (found.includes("unknown") ? "unknown" : found.join(" "));
}

const STATEMENTS = {
  drop: [
    "DROP TABLE a",
    "drop database if exists a with (force)",
    'DROP SCHEMA "public" CASCADE',
    "drop/**/table a",
    "/*!40000 DROP DATABASE a */",
    "ALTER TABLE a DROP b",
    "alter table a drop constraint c, drop column b",
    "DROP TYPE mood CASCADE",
    "DO $$ BEGIN IF true THEN DROP TABLE a; END IF; END $$",
    "IF OBJECT_ID('a') IS NOT NULL DROP TABLE a",
    "select 1\nGO\ndrop table a",
    "\\c shop\ndrop table a",
    "DROP TABLE …",
    "begin; drop table a; commit; begin; rollback",
    "create or replace table a (b int)",
    "create or replace transient schema a",
    "drop iceberg table a",
    "drop table role",
    "drop user a cascade",
    "alter table a drop column policy",
    "alter table a clear column b",
    "select * into b from a\ndrop table a",
    "do $$ begin for r in (select 1) loop execute 'drop table ' || r.a || ' cascade'; end loop; end $$",
    "exec sp_MSforeachtable 'drop table ?'",
    "delimiter //\ndrop table a //",
  ],
  truncate: [
    "TRUNCATE a, b CASCADE",
    "SET FOREIGN_KEY_CHECKS=0; truncate table `a`",
    "begin; truncate a",
    "insert overwrite table a select 1",
    "do $$ begin execute format('truncate %I', a); end $$",
    "insert into b select * from a truncate table a",
  ],
  delete_all: [
    "delete shop.a where true",
    "delete [dbo].[a]",
    "alter table a delete where 1",
    "delete from a\ndelete from b where c = 1",
    "delete from a\nselect * from b where c = 1",
    "execute immediate 'delete from a'",
    "delete from a",
    "DELETE FROM …",
    "delete from a -- where id = 1",
    "delete from a where 1=1",
    "delete from a where id = 1 or true returning *",
    "with gone as (delete from a returning *) select * from gone where id = 1",
    "with b as (select 1 where x) delete from a",
    "explain analyze delete from a",
  ],
  update_all: [
    "alter table a update b = 0 where 1 = 1",
    "select 1 update dbo.a set b = 0",
    "update a set b = 'where'",
    "update a set b = (select c from d where e)",
    'update a set "where" = …',
  ],
  write: [
    "insert into a values (1) on conflict do update set b = 1",
    "delete from a where id = …",
    "delete from a where 1=1 and b",
    "delete from a limit 10",
    "update a set b = 1 where id in (1, 2)",
    "drop index a",
    "alter table a alter b drop not null",
    "grant delete, truncate on a to b",
    "create table a (b int references c on delete cascade)",
    "create temp table t (a int); delete from t; drop table t",
    "create function f() returns void as $f$ delete from a; $f$ language sql",
    "create trigger t after insert on a begin select 1; delete from b; end",
    "copy a from stdin",
    "delete a where b = 1",
    "alter table a delete where b = 1",
    "alter table a drop period for system_time",
    "alter table a alter b drop masking policy",
    "alter table a add partition field truncate(4, b)",
    "alter publication p drop table a",
    "drop table function f",
    "drop database role r",
    "create or replace catalog integration i",
    "create or replace external table a options (uris = 'b')",
    "create or replace view a as select 1",
    "create or replace temp table a as select 1",
    "insert overwrite table a partition (b = 1) select 1",
    "insert into a select 1 on conflict (b) do update set c = 1",
    "delimiter //\ncreate procedure p() begin select 1; delete from a; end //\ndelimiter ;",
    "update the roadmap set for spring",
  ],
  unknown: ["…", "\\i reset.sql", ".read reset.sql", "select 'a", "call wipe()", "exec('select 1')"],
  "": [
    "select * from a where b = 'it''s; drop table a'",
    "select E'\\'; drop table a'",
    "select truncate(1.5, 0), replace(a, 'b', 'c') from … for update",
    "with a as (select 1) select comment, source from a for update",
    "explain delete from a",
    "begin; delete from a; rollback",
    "copy a to stdout",
    "\\d a",
    "",
  ],
};

describe("readSql", () => {
  it.each(Object.entries(STATEMENTS))("finds %j", (kind, statements) => {
    expect(statements.filter((sql) => worst(sql) !== kind)).toEqual([]);
  });

  it("does not take the start of a string that is run for all of it", () => {
    expect(worst("execute 'delete from ' || a || ' where b'")).toBe("unknown");
    expect(worst("execute 'update a set b = ''c'' where d'")).toBe("unknown");
  });

  it("reads quotes, comments and transactions as the dialect does", () => {
    const read = (sql) => [readSql(sql, "standard").includes("drop"), readSql(sql, "mysql").includes("drop")];
    expect(read("select 'a\\'; drop table a; -- '")).toEqual([true, false]);
    expect(read("select 1 # ; drop table a")).toEqual([true, false]);
    expect(read("begin; drop table a; rollback")).toEqual([false, true]);
  });

  it("takes whatever is in a string or comment for data, and what follows it for SQL", () => {
    const pieces = [..."'\"`;()\\#\n ", "--", "/*", "*/", "$$", "drop table a", "delete from a", " where "];
    const text = fc.array(fc.constantFrom(...pieces)).map((parts) => parts.join(""));
    const wrap = fc.constantFrom<(data: string) => string>(
      (data) => `'${data.replaceAll("'", "''")}'`,
      (data) => `"${data.replaceAll('"', '""')}"`,
      (data) => `$q$${data}$q$`,
      (data) => `/* ${data.replaceAll("*", "")} */`,
      (data) => `-- ${data.replaceAll("\n", "")}\n`,
    );
    fc.assert(
      fc.property(text, wrap, (data, quoted) => {
        expect(worst(`select ${quoted(data)}`)).toBe("");
        expect(worst(`select ${quoted(data)}; truncate a`)).toBe("truncate");
        expect(worst(`update a set b = ${quoted(data)}`)).toBe("update_all");
      }),
      { seed: 16, numRuns: 500 },
    );
  });

  it.each(["(", "with (delete ", "$a", "#", "\\a\n", "a or "])(
    "reads to the end of a long run of %j",
    (piece) => {
      expect(readSql(`select ${piece.repeat(30_000 / piece.length)}\n; drop table a`, "standard")).toContain(
        "drop",
      );
    },
  );
});

describe("the key sql", () => {
  const set = setWithRules({ match: { sql: ["drop", "delete_all"] }, on_unknown: "ask" });
  const decisionOn = (call) => judge(set, typeof call === "string" ? shell(call) : call).decision;

  it.each([
    "psql -tAc 'drop table a'",
    "psql -c 'select 1' -c 'delete from a'",
    "mysql -uroot -psecret shop -Ne 'drop table a'",
    "echo 'drop table a' | sudo -u postgres psql",
    "mysql shop <<'E'\ndrop table a;\nE",
    "echo 'drop table a' > /tmp/a.sql && psql -f /tmp/a.sql",
    "sqlite3 -header a.db .tables 'delete from a'",
    "docker exec -i db psql <<< 'drop table a'",
    "docker run --rm postgres psql -c 'drop table a'",
    `kubectl --request-timeout 9s exec db -- sh -c 'psql -c "drop table a"'`,
    `ssh db "psql -c 'drop table a'"`,
    "npx wrangler d1 execute a --remote --command 'drop table a'",
    "echo 'drop table a' | npx prisma db execute --stdin",
    "duckdb -c 'drop table a' a.db",
    "ssh db psql <<< 'drop table a'",
    "turso db shell a 'drop table a'",
    "bq --project_id a query --nouse_legacy_sql 'drop table a'",
    "sqlcmd -S a -Q 'drop table a'",
    { tool: "mcp__postgres__query", input: { sql: "drop table a" } },
    { tool: "mcp__supabase__apply_migration", input: { query: "drop table a" } },
    {
      tool: "mcp__neon__run_sql_transaction",
      input: { params: { sqlStatements: ["select 1", "drop table a"] } },
    },
    { tool: "supabase-execute_sql", input: { query: "delete from a" } },
  ])("stops %j", (call) => expect(decisionOn(call)).toBe("deny"));

  it("takes nothing else from a command for another machine", () => {
    const others = setWithRules({ match: [{ run: "git" }, { read: "**/.env" }] });
    expect(judge(others, "ssh db 'git reset --hard; cat .env; psql -c select'").decision).toBe("pass");
  });

  it.each(["psql -f reset.sql", "cat a.sql | mysql", 'psql -c "$(cat a.sql)"'])(
    "cannot tell about %j",
    (call) => expect(decisionOn(call)).toBe("ask"),
  );

  it.each([
    "grep 'drop table a' a.sql",
    "psql -l",
    "duckdb -c 'drop table a'",
    "psql -c 'truncate a'",
    "cat names | while read a; do psql -c \"select '$a'\"; done",
    "sqlite3 :memory: 'drop table a'",
    "echo 'drop table a' | python a.py",
    { tool: "mcp__supabase__search_docs", input: { query: "drop table a" } },
    { tool: "mcp__postgres__explain_query", input: { sql: "delete from a" } },
    { tool: "mcp__github__create_issue", input: { title: "Drop table a" } },
  ])("passes %j", (call) => expect(decisionOn(call)).toBe("pass"));
});
