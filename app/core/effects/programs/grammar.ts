/**
 * A table maps programs, or `program subcommand`, to one line of notation. `a|b` in a key names several.
 *
 *     -o,--output=write    an option with a value, and what the value is; a bare `=` is data
 *     --color=?            the value is optional, and so must be attached
 *     --arg=data=read      an option with two values
 *     -r,-R:recursive      a flag that gives the run a trait; may follow a value, as in `-i=?:edit`
 *     -d=:recursive?on     the trait is given only by the value `on`
 *     --force              a flag, listed so that its abbreviations are understood
 *     <data> <read>        what each operand is; the last covers the rest
 *     +posix               a trait that the program always has
 */
export type Table = Record<string, string>;

export const USES = [
  "data",
  "read",
  "write",
  /** A folder that files are written into. */
  "fill",
  "delete",
  /** Read and written. */
  "edit",
  /** A URL or host. */
  "fetch",
  /** The folder that the program works in. */
  "cwd",
  /** A glob on the names that a recursive read covers. */
  "names",
  /** The first operand, unless an option with the trait `patterned` stands in for it. */
  "pattern",
  "subcommand",
  /** This operand and all after it are another command. */
  "command",
  /** Shell text. */
  "script",
] as const;

export type Use = (typeof USES)[number];

export const TRAITS = [
  /** Paths cover what is below them. A recursive reader with no operand reads the working folder. */
  "recursive",
  /** Nothing is written or deleted. */
  "dry",
  /** Operands that are read are also written. */
  "edit",
  /** What its operands held is gone once they are written. */
  "truncates",
  "patterned",
  /** No option follows this one. */
  "final",
  /** The operands after this option are data. */
  "literals",
  /** With no operand it reads its input, if it is given any, and not the working folder. */
  "filters",
  /** Operands are only names: nothing is read, changed or run. */
  "inert",
  /** Options end at the first operand. */
  "posix",
  /** Long options have one dash, so nothing clusters. */
  "words",
  /** Long options may be shortened to any unique beginning. */
  "abbreviates",
  /** Subcommands do not take the program's own options. */
  "strict",
  /** A word that the tables lack is never an option's value. */
  "complete",
  /** Its subcommand may be the name of any script or program. */
  "scripts",
  /** Prints nothing. */
  "quiet",
  /** Its output holds none of its input. */
  "digest",
  /** What it reads is sent to a service. */
  "uploads",
] as const;

export type Trait = (typeof TRAITS)[number];

export interface Option {
  uses: Use[];
  optional: boolean;
  trait: Trait | undefined;
  /** The one value that gives the trait. */
  when?: string;
}

export interface Grammar {
  options: Map<string, Option>;
  operands: Use[];
  traits: Trait[];
}

export function parseGrammar(notation: string): Grammar {
  const grammar: Grammar = { options: new Map(), operands: [], traits: [] };
  for (const token of notation.match(/\S+/g) ?? []) {
    if (token.startsWith("<")) grammar.operands.push(token.slice(1, -1) as Use);
    else if (token.startsWith("+")) grammar.traits.push(token.slice(1) as Trait);
    else {
      const [form = "", gives] = token.split(":");
      const [trait, when] = gives?.split("?") ?? [];
      const [names = "", ...values] = form.split("=");
      const uses = values.map((value) => (value === "" || value === "?" ? "data" : (value as Use)));
      const option = { uses, optional: values[0] === "?", trait: trait as Trait | undefined, when };
      for (const name of names.split(",")) grammar.options.set(name, option);
    }
  }
  return grammar;
}
