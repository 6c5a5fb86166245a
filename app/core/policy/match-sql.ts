import { isObject, valuesIn } from "../base/json.ts";
import type { Effect, ToolEffect } from "../effects/effect.ts";
import { isOfServer } from "../effects/tools.ts";
import type { Engines } from "./policy-set.ts";
import type { SqlFinding, SqlKind } from "./sql-engine.ts";
import { MAYBE, NO, type Truth, YES } from "./truth.ts";

const ESCAPES_WITH_BACKSLASH =
  /my(sql|cli)|maria|dolt|pscale|planetscale|clickhouse|^bq$|bigquery|snow|hive|spark/i;

/** Finds the SQL among the arguments of an MCP tool. A `query` is SQL only to a tool that runs queries. */
function sqlGivenTo({ name, arguments: given }: ToolEffect): string | undefined {
  const tool = name.slice(name.lastIndexOf("/") + 1);
  if (!isOfServer(name) || /search|docs|explain|analy[sz]e|validate|lint|format|dry/i.test(tool))
    return undefined;
  const keys = /sql|query|exec|migration|transaction|d[dm]l/i.test(tool) ? /sql|statement|^quer/i : /sql/i;
  const texts = valuesIn(given)
    .flatMap((value) => (isObject(value) ? Object.entries(value) : []))
    .flatMap(([key, value]) => (keys.test(key) ? [value].flat() : []))
    .filter((value) => typeof value === "string");
  return texts.length > 0 ? texts.join("\n;") : undefined;
}

const read = new WeakMap<Effect, SqlFinding[]>();

/** Says whether the SQL that a program or a tool is given does one of these things. */
export function matchSql(kinds: readonly SqlKind[], effect: Effect, engines: Engines): Truth {
  if (effect.kind !== "run" && effect.kind !== "tool") return NO;
  const [sql, reader] =
    effect.kind === "run" ? [effect.sql, effect.program] : [sqlGivenTo(effect), effect.name];
  if (sql === undefined) return NO;
  const found =
    read.get(effect) ?? engines.readSql(sql, ESCAPES_WITH_BACKSLASH.test(reader) ? "mysql" : "standard");
  read.set(effect, found);
  if (kinds.some((kind) => found.includes(kind))) return YES;
  return found.includes("unknown") ? MAYBE : NO;
}
