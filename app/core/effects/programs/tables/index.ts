/**
 * The tables, by each command's full name. All that this file exports is plain data, which the hook's build works out
 * ahead of time.
 */
import { unique } from "../../../base/collections.ts";
import type { Table } from "../grammar.ts";
import { ALIASES } from "./aliases.ts";
import { FILES } from "./files.ts";
import { GIT } from "./git.ts";
import { NETWORK } from "./network.ts";
import { PACKAGES } from "./packages.ts";
import { PLATFORMS } from "./platforms.ts";
import { RUNNERS } from "./runners.ts";
import { SQL, type SqlClient } from "./sql.ts";
import { TEXT } from "./text.ts";

export const TABLES: Table[] = [FILES, TEXT, RUNNERS, GIT, NETWORK, PACKAGES, PLATFORMS];

const groupOf = (command: string): string => command.slice(0, command.lastIndexOf(" ") + 1);

export const NOTATIONS: Record<string, string> = Object.fromEntries(
  TABLES.flatMap((table) => Object.entries(table)).flatMap(([key, notation]) => {
    const group = groupOf(key);
    const names = key.slice(group.length).split("|");
    return names.map((name) => [group + name, notation]);
  }),
);

/** The usual words for each alias. */
export const USUAL_WORDS: Record<string, string> = Object.fromEntries(
  Object.entries(ALIASES).flatMap(([usual, others]) =>
    others.split(",").map((other) => [other.includes(" ") ? other : groupOf(usual) + other, usual]),
  ),
);

/** The programs whose commands have aliases. */
export const ALIASED: string[] = unique(
  Object.keys(USUAL_WORDS).map((alias) => alias.split(" ", 1).join("")),
);

export const SQL_CLIENTS: Record<string, SqlClient> = Object.fromEntries(
  Object.entries(SQL).flatMap(([names, client]) => names.split(" ").map((name) => [name, client])),
);
