import { entryOf } from "../../base/collections.ts";
import type { ProgramConfig } from "../../records/program.ts";
import type { Vocabulary } from "../reading.ts";
import { type Grammar, parseGrammar } from "./grammar.ts";
import { NOTATIONS, USUAL_WORDS } from "./tables/index.ts";
import { SPELLINGS } from "./tables/spellings.ts";

const grammars = new Map<string, Grammar>();

function builtInGrammar(name: string): Grammar | undefined {
  const notation = entryOf(NOTATIONS, name);
  if (notation === undefined) return undefined;
  if (!grammars.has(notation)) grammars.set(notation, parseGrammar(notation));
  return grammars.get(notation);
}

function configured(name: string, vocabulary: Vocabulary | undefined): ProgramConfig | undefined {
  return vocabulary && entryOf(vocabulary.programs, name);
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

/** Returns the usual words for `program subcommand`, if these are other words for it. */
export function usualCommand(command: string): string | undefined {
  return entryOf(USUAL_WORDS, command);
}

/** Returns a program's usual name: `/usr/bin/python3.11` is `python`, and `pip3` is `pip`. In zsh, `=git` is git. */
export function canonicalProgram(name: string, vocabulary?: Vocabulary): string {
  const file = name.slice(name.lastIndexOf("/") + 1).replace(/^=(?=\w)|\.(exe|cmd)$/gi, "");
  const plain = configured(file, vocabulary)?.same_as ?? file;
  const unversioned = /^(python|pypy|pip|ruby|perl|php|node)[\d.]+$/.exec(plain)?.[1] ?? plain;
  return entryOf(SPELLINGS, unversioned) ?? unversioned;
}
