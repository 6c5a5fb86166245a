import { isKnown, unmarkWildcards } from "../marks.ts";
import type { Vocabulary } from "../reading.ts";
import { grammarOf, usualSpelling } from "./catalog.ts";
import type { Grammar, Option, Trait, Use } from "./grammar.ts";

export interface Arguments {
  subcommand: string[];
  flags: Set<string>;
  /** `after` counts the operands that come before the option. */
  values: { option: string; value: string; use: Use; after: number }[];
  operands: string[];
  /** What each operand is; the last covers the rest. */
  uses: Use[];
  /** How many operands come before `--`. */
  separator: number | undefined;
  traits: Set<Trait>;
}

const PLAIN: Grammar = { options: new Map(), operands: [], traits: [] };

/** BSD sed takes the suffix of `-i ''` or `-i .bak` as an argument of its own. */
function beginsWithSuffix({ operands, traits }: Arguments): boolean {
  const [first] = operands;
  return first === "" || (!traits.has("patterned") && operands.length > 2 && /^\.\w+$/.test(first ?? ""));
}

/** Parses as getopt does: options may follow operands, short ones cluster, and a value may be attached. */
class ArgumentParser {
  readonly #args: string[];
  readonly #vocabulary: Vocabulary | undefined;
  readonly #parsed: Arguments;
  /** Innermost subcommand first. */
  #grammars: Grammar[] = [];
  #name: string;
  #next = 0;
  /** How many operands come before an option with the trait `literals`. */
  #literalsFrom: number | undefined;

  constructor(program: string, args: string[], vocabulary: Vocabulary | undefined) {
    this.#args = args;
    this.#vocabulary = vocabulary;
    this.#name = program;
    this.#parsed = {
      subcommand: [],
      flags: new Set(),
      values: [],
      operands: [],
      uses: [],
      separator: undefined,
      traits: new Set(),
    };
    this.#enter();
  }

  parse(): Arguments {
    const parsed = this.#parsed;
    let optionsOver = false;
    for (let arg = this.#take(); arg !== undefined; arg = this.#take()) {
      const use = parsed.uses[parsed.operands.length];
      optionsOver ||= parsed.traits.has("final");
      if (!optionsOver && arg === "--") {
        parsed.separator = parsed.operands.length;
        optionsOver = true;
      } else if (!optionsOver && /^-./s.test(arg)) this.#option(arg);
      else if (use === "subcommand" && parsed.separator === undefined && isKnown(arg))
        this.#subcommand(unmarkWildcards(arg));
      else {
        parsed.operands.push(arg);
        optionsOver ||= use === "command" || parsed.traits.has("posix");
      }
    }
    if (parsed.traits.has("edit") && beginsWithSuffix(parsed)) parsed.operands.shift();
    if (parsed.traits.has("patterned") && parsed.uses[0] === "pattern") parsed.uses = parsed.uses.slice(1);
    if (this.#literalsFrom !== undefined) {
      const { uses, operands } = parsed;
      const before = operands.slice(0, this.#literalsFrom).map((_, at) => uses[at] ?? uses.at(-1) ?? "data");
      parsed.uses = [...before, "data"];
    }
    return parsed;
  }

  #take(): string | undefined {
    return this.#args[this.#next++];
  }

  #enter(): void {
    const grammar = grammarOf(this.#name, this.#vocabulary) ?? PLAIN;
    this.#grammars = [grammar, ...this.#grammars.filter(({ traits }) => !traits.includes("strict"))];
    this.#parsed.uses = grammar.operands;
    for (const trait of grammar.traits) this.#parsed.traits.add(trait);
  }

  #subcommand(written: string): void {
    const word = usualSpelling(`${this.#name} ${written}`) ?? written;
    this.#parsed.subcommand.push(word);
    this.#name += ` ${word}`;
    this.#enter();
  }

  #lookUp(name: string): Option | undefined {
    return this.#grammars.find(({ options }) => options.has(name))?.options.get(name);
  }

  #inFull(name: string): string {
    if (!this.#parsed.traits.has("abbreviates") || this.#lookUp(name)) return name;
    const [only, another] = [...(this.#grammars[0]?.options.keys() ?? [])].filter((full) =>
      full.startsWith(name),
    );
    return only !== undefined && another === undefined ? only : name;
  }

  #option(arg: string): void {
    const equals = arg.indexOf("=");
    const name = equals === -1 ? arg : arg.slice(0, equals);
    const attached = equals === -1 ? undefined : arg.slice(equals + 1);
    if (arg.startsWith("--")) return this.#record(this.#inFull(name), attached);
    if (this.#parsed.traits.has("words") || (name.length > 2 && this.#lookUp(name))) {
      return this.#record(name, attached);
    }
    // Nothing says whether an unlisted program's `-name` is one option or four, so it is both.
    if (this.#grammars.every((grammar) => grammar === PLAIN)) this.#record(name, attached);

    for (let at = 1; at < arg.length; at++) {
      const flag = `-${arg.charAt(at)}`;
      if (this.#lookUp(flag)?.uses.length) return this.#record(flag, arg.slice(at + 1) || undefined);
      if (!/^-[\w#@?]$/.test(flag)) return;
      this.#record(flag, undefined);
    }
  }

  #record(name: string, attached: string | undefined): void {
    const { flags, values, traits, operands } = this.#parsed;
    const after = operands.length;
    const option = this.#lookUp(name);
    if (!isKnown(name)) return;
    flags.add(name);
    if (option?.trait === "literals") this.#literalsFrom ??= after;

    const [use = "data", ...further] = option?.uses ?? [];
    const needsValue = option !== undefined && option.uses.length > 0 && !option.optional;
    const value = attached ?? (needsValue ? this.#take() : undefined);
    if (option?.trait && (option.when === undefined || option.when === value)) traits.add(option.trait);
    if (value !== undefined) values.push({ option: name, value, use, after });
    for (const next of further) values.push({ option: name, value: this.#take() ?? "", use: next, after });
  }
}

export function parseArguments(program: string, args: string[], vocabulary?: Vocabulary): Arguments {
  return new ArgumentParser(program, args, vocabulary).parse();
}
