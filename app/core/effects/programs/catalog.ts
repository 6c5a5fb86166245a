import type { ProgramConfig } from "../../records/program.ts";
import type { Vocabulary } from "../reading.ts";
import { type Grammar, parseGrammar } from "./grammar.ts";
import { ALIASES } from "./tables/aliases.ts";
import { FILES } from "./tables/files.ts";
import { GIT } from "./tables/git.ts";
import { NETWORK } from "./tables/network.ts";
import { PACKAGES } from "./tables/packages.ts";
import { PLATFORMS } from "./tables/platforms.ts";
import { RUNNERS } from "./tables/runners.ts";
import { SPELLINGS } from "./tables/spellings.ts";
import { TEXT } from "./tables/text.ts";

export const TABLES = [FILES, TEXT, RUNNERS, GIT, NETWORK, PACKAGES, PLATFORMS];

let notations: Map<string, string> | undefined;
const grammars = new Map<string, Grammar>();

function indexTables(): Map<string, string> {
  const index = new Map<string, string>();
  for (const table of TABLES) {
    for (const [key, notation] of Object.entries(table)) {
      const lastWord = key.lastIndexOf(" ") + 1;
      for (const name of key.slice(lastWord).split("|")) index.set(key.slice(0, lastWord) + name, notation);
    }
  }
  return index;
}

function builtInGrammar(name: string): Grammar | undefined {
  notations ??= indexTables();
  const notation = notations.get(name);
  if (notation !== undefined && !grammars.has(name)) grammars.set(name, parseGrammar(notation));
  return grammars.get(name);
}

function configured(name: string, vocabulary: Vocabulary | undefined): ProgramConfig | undefined {
  return vocabulary && Object.hasOwn(vocabulary.programs, name) ? vocabulary.programs[name] : undefined;
}

/** Returns the grammar of `program` or `program subcommand`. Config adds to its options and replaces its operands. */
export function grammarOf(name: string, vocabulary?: Vocabulary): Grammar | undefined {
  const base = builtInGrammar(name);
  const own = configured(name, vocabulary);
  const hasSubcommands = Object.keys(vocabulary?.programs ?? {}).some((key) => key.startsWith(`${name} `));
  if (!own && (base || !hasSubcommands)) return base;

  const options = new Map(base?.options);
  for (const [option, use] of Object.entries(own?.options ?? {})) {
    options.set(option, { uses: [use], optional: false, trait: undefined });
  }
  const given: Grammar["operands"] = [
    ...(own?.operands ?? []),
    ...(own?.wrapper ? (["command"] as const) : []),
  ];
  const usual: Grammar["operands"] = base?.operands ?? (hasSubcommands ? ["subcommand"] : []);
  const operands = given.length > 0 ? given : usual;
  return { options, operands, traits: base?.traits ?? [] };
}

let aliases: Map<string, string> | undefined;

/** Returns the usual words for `program subcommand`, if these are other words for it. */
export function usualCommand(command: string): string | undefined {
  aliases ??= new Map(
    Object.entries(ALIASES).flatMap(([usual, others]) => {
      const group = usual.slice(0, usual.lastIndexOf(" ") + 1);
      return others.split(",").map((other) => [other.includes(" ") ? other : group + other, usual] as const);
    }),
  );
  return aliases.get(command);
}

/** Returns a program's usual name: `/usr/bin/python3.11` is `python`, and `pip3` is `pip`. In zsh, `=git` is git. */
export function canonicalProgram(name: string, vocabulary?: Vocabulary): string {
  const file = name.slice(name.lastIndexOf("/") + 1).replace(/^=(?=\w)|\.(exe|cmd)$/gi, "");
  const plain = configured(file, vocabulary)?.same_as ?? file;
  const unversioned = /^(python|pypy|pip|ruby|perl|php|node)[\d.]+$/.exec(plain)?.[1] ?? plain;
  return (Object.hasOwn(SPELLINGS, unversioned) ? SPELLINGS[unversioned] : undefined) ?? unversioned;
}
