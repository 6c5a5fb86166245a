/** Finds the SQL that a program is given. What it does is read only if a rule asks, by `sql-engine.ts`. */
import { entryOf } from "../../base/collections.ts";
import { isStdin, textWrittenTo } from "../emit.ts";
import { isKnown, shown } from "../marks.ts";
import type { Arguments } from "./arguments.ts";
import type { Invocation } from "./invocation.ts";
import { SQL_CLIENTS } from "./tables/index.ts";

/** Tells whether a command names a program that does nothing but run SQL. */
export function namesSqlClient(command: string): boolean {
  return command
    .split(/[^\w-]+/)
    .some((word) => Object.hasOwn(SQL_CLIENTS, word) && !SQL_CLIENTS[word]?.when);
}

/** Notes on a run the SQL that it has from its options, its operands, a file or its input. */
export function noteSql(call: Invocation, { subcommand, operands, values, unlisted }: Arguments): void {
  const { run } = call;
  const client = entryOf(SQL_CLIENTS, run.program);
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
