import type { UnlistedOption } from "../effect.ts";
import { isKnown, unmarkWildcards } from "../marks.ts";
import type { Vocabulary } from "../reading.ts";
import { grammarOf, usualCommand } from "./catalog.ts";
import { mayBeValue, switchesOff } from "./conventions.ts";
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
  unlisted: UnlistedOption[];
  /** An operand looks like an option, and is not one because an operand came before it. */
  passesOptions: boolean;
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
  /** The argument just read, if it is an option that the tables lack. */
  #unlisted: string | undefined;
  /** Its first operands say what the program does, so that a value among them would hide that. */
  readonly #hasCommands: boolean;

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
      unlisted: [],
      passesOptions: false,
    };
    this.#enter();
    const { uses, traits } = this.#parsed;
    const isListed = this.#grammars[0] !== PLAIN;
    this.#hasCommands =
      !traits.has("complete") && (!isListed || uses.length === 0 || uses[0] === "subcommand");
  }

  parse(): Arguments {
    const parsed = this.#parsed;
    let optionsOver = false;
    for (let arg = this.#take(); arg !== undefined; arg = this.#take()) {
      const use = parsed.uses[parsed.operands.length];
      const unlisted = this.#unlisted;
      this.#unlisted = undefined;
      optionsOver ||= parsed.traits.has("final");
      if (!optionsOver && arg === "--") {
        parsed.separator = parsed.operands.length;
        optionsOver = true;
      } else if (!optionsOver && /^-./s.test(arg)) this.#option(arg);
      else if (use === "subcommand" && parsed.separator === undefined) this.#atSubcommand(arg, unlisted);
      else {
        if (unlisted) this.#doubt(unlisted, arg);
        else if (parsed.operands.length === 0 && /^\+\w/.test(arg)) this.#doubt("+", arg);
        parsed.passesOptions ||= parsed.separator === undefined && /^-./s.test(arg);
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

  #atSubcommand(arg: string, unlisted: string | undefined): void {
    const { flags, values, operands } = this.#parsed;
    // A toolchain, as in `cargo +stable`.
    if (/^\+./.test(arg)) flags.add(arg);
    else if (unlisted && this.#isValue(unlisted, arg))
      values.push({ option: unlisted, value: arg, use: "data", after: operands.length });
    else {
      if (unlisted) this.#doubt(unlisted, arg);
      if (isKnown(arg)) this.#subcommand(this.#usual(unmarkWildcards(arg)));
      else operands.push(arg);
    }
  }

  /** A word is no subcommand if it does not look like one, or if the tables lack it and have the next. */
  #isValue(option: string, word: string): boolean {
    const next = this.#args[this.#next];
    if (next === undefined || this.#parsed.traits.has("scripts") || !this.#mayHide(option, word))
      return false;
    return !/^[a-z][\w:-]*$/i.test(word) || this.#isListed(next);
  }

  #mayHide(option: string, word: string): boolean {
    return this.#hasCommands && mayBeValue(option, word) && !this.#isListed(word);
  }

  #isListed(word: string): boolean {
    return grammarOf(`${this.#name} ${this.#usual(word)}`, this.#vocabulary) !== undefined;
  }

  /** Notes that the next word of the command may be the value of the option before it. */
  #doubt(option: string, value: string): void {
    const { subcommand, operands, unlisted } = this.#parsed;
    const at = subcommand.length + operands.length;
    unlisted.push(this.#mayHide(option, value) ? { option, value, at } : { option, value });
  }

  #usual(word: string): string {
    const usual = usualCommand(`${this.#name} ${word}`);
    return usual?.startsWith(`${this.#name} `) ? usual.slice(this.#name.length + 1) : word;
  }

  #subcommand(word: string): void {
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
    const { traits, flags, unlisted } = this.#parsed;
    if (arg.startsWith("--") && traits.has("words") && !this.#lookUp(name)) {
      // Such programs take two dashes for one.
      this.#record(name.slice(1), attached);
      if (flags.has(name.slice(1))) flags.add(name);
      if (attached !== undefined) unlisted.push({ option: name, value: attached });
      return;
    }
    if (arg.startsWith("--")) return this.#record(this.#inFull(name), attached);
    if (traits.has("words") || (name.length > 2 && this.#lookUp(name))) {
      return this.#record(name, attached);
    }
    // Nothing says whether an unlisted program's `-name` is one option or four, so it is both.
    const isPlain = this.#grammars.every((grammar) => grammar === PLAIN);
    if (isPlain || (name.length === 2 && attached !== undefined && !this.#lookUp(name))) {
      this.#record(name, attached);
      if (name.length === 2) return;
    }
    const first = arg.slice(0, 2);
    if (arg.length > 2 && !this.#lookUp(first)) unlisted.push({ option: first, value: arg.slice(2) });
    const whole = this.#unlisted;
    this.#cluster(arg);
    this.#unlisted = isPlain ? whole : this.#unlisted;
  }

  #cluster(arg: string): void {
    for (let at = 1; at < arg.length; at++) {
      const flag = `-${arg.charAt(at)}`;
      this.#unlisted = undefined;
      if (this.#lookUp(flag)?.uses.length) {
        // Programs with subcommands read `-n=shop` as `-n shop`. To `cut -d=`, the sign is the value.
        const skipsSign = this.#grammars.at(-1)?.operands[0] === "subcommand" && this.#hasCommands;
        const start = at + (skipsSign && arg[at + 1] === "=" ? 2 : 1);
        return this.#record(flag, arg.slice(start) || undefined);
      }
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
    if (!option && attached === undefined) this.#unlisted = name;
    if (name.startsWith("--no-")) this.#switchOff(`--${name.slice("--no-".length)}`);
    if (option?.trait === "literals") this.#literalsFrom ??= after;

    const [use = "data", ...further] = option?.uses ?? [];
    const needsValue = option !== undefined && option.uses.length > 0 && !option.optional;
    const value = attached ?? (needsValue ? this.#take() : undefined);
    if (option?.trait && (option.when === undefined || option.when === value)) traits.add(option.trait);
    if (value !== undefined) values.push({ option: name, value, use, after });
    for (const next of further) values.push({ option: name, value: this.#take() ?? "", use: next, after });
    // npm also reads `--dry-run false`.
    const setting = value ?? (name === "--dry-run" ? this.#args[this.#next] : undefined);
    if (!needsValue && setting !== undefined && switchesOff(name, setting)) this.#switchOff(name);
  }

  #switchOff(name: string): void {
    const { flags, traits } = this.#parsed;
    const trait = this.#lookUp(name)?.trait;
    if (flags.delete(name) && trait === "dry") traits.delete(trait);
  }
}

export function parseArguments(program: string, args: string[], vocabulary?: Vocabulary): Arguments {
  return new ArgumentParser(program, args, vocabulary).parse();
}
