import { FETCHED, UNKNOWN, derivedFrom, isFetched } from "../marks.ts";
import type { Launcher } from "../programs/invocation.ts";
import {
  canRepeat,
  forget,
  forgetBehind,
  readBinding,
  readDestructuring,
  readLoop,
  repeat,
} from "./bindings.ts";
import { type InlineArguments, applyMeaning, applyMethod } from "./calls.ts";
import { meaningOf } from "./library.ts";
import { DEEPEST, IGNORED, type Reader } from "./reader.ts";
import { endOf, loopHeadAt } from "./shapes.ts";
import { stringText } from "./strings.ts";
import { type Language, type Token, tokenize } from "./tokens.ts";
import { NOTHING, type Value, computedFrom, isOpenFlags, joinPaths, propertyOf } from "./values.ts";

const END: Token = { type: "end", text: "" };
const STDIN = /^(sys\.stdin|process\.stdin|\$stdin|STDIN|ARGF)\b/;
const GROWS = /^(append|extend|push)$/;
const REARRANGES = /^(insert|unshift|remove|pop|shift|splice|clear)$/;

/**
 * Finds the library calls in a program and works out their arguments from literals, variables and path helpers.
 * It is no parser of any of the four languages: whatever it does not recognise is a value that is unknown.
 */
class InlineReader implements Reader {
  site: Launcher;
  hasFetched = false;
  readonly language: Language;
  readonly variables = new Map<string, Value>();
  readonly #args: string[];
  readonly opened: string[] = [];
  tokens: Token[] = [];
  at = 0;
  depth = 0;
  passed = NOTHING;

  constructor(language: Language, site: Launcher, args: string[]) {
    this.language = language;
    this.site = site;
    this.#args = args;
  }

  evaluate(code: string): Value {
    if (this.depth >= DEEPEST) return NOTHING;
    this.site.reading.spend(4 * code.length);
    return this.read(tokenize(this.language, code));
  }

  read(tokens: Token[]): Value {
    const outer = { tokens: this.tokens, at: this.at };
    [this.tokens, this.at] = [tokens, 0];
    const values: Value[] = [];
    while (this.at < this.tokens.length) values.push(this.group(false).items[0] ?? NOTHING);
    [this.tokens, this.at] = [outer.tokens, outer.at];
    return values[0] ?? NOTHING;
  }

  peek(offset = 0): Token {
    return this.tokens[this.at + offset] ?? END;
  }

  sees(symbols: RegExp, offset = 0): boolean {
    const { type, text } = this.peek(offset);
    return type === "symbol" && symbols.test(text);
  }

  isAtEnd(): boolean {
    return this.peek().type === "end" || this.sees(/^[,)\]}]$/);
  }

  /** The items up to the closing bracket. */
  group(isCall: boolean): InlineArguments {
    const group: InlineArguments = { items: [], fields: new Map() };
    this.depth++;
    while (this.at < this.tokens.length && !this.sees(/^[)\]}]$/)) {
      const { type, text } = this.peek();
      const keyword = this.language === "python" ? isCall && this.sees(/^=$/, 1) : this.sees(/^:$/, 1);
      if (this.isAtEnd()) this.at++;
      else if ((type === "name" && keyword) || (type === "string" && this.sees(/^:$/, 1))) {
        this.at += 2;
        group.fields.set(text, this.#item());
      } else group.items.push(this.#item());
    }
    this.at++;
    this.depth--;
    return group;
  }

  /** Everything up to a comma or the statement's end. It has a value only if it is a single expression. */
  #item(): Value {
    let values: Value[] = [];
    let targets: string[] = [];
    const assign = (): Value => {
      const value = values.length === 1 ? (values[0] ?? NOTHING) : computedFrom(values);
      for (const name of targets) this.variables.set(name, value);
      return value;
    };
    while (!this.isAtEnd()) {
      const { type, text } = this.peek();
      if (type === "name" && IGNORED.test(text)) this.at++;
      else if (type === "name" && this.sees(/^=$/, 1)) {
        // In `a, b = …` each name gets only a part.
        if (this.language === "python" && this.sees(/^,$/, -1)) forgetBehind(this, 1);
        else targets = [...targets.slice(-1), text];
        values = [];
        this.at += 2;
      } else if (readDestructuring(this) || readLoop(this)) values.push(NOTHING);
      else if (type !== "name" || !readBinding(this, text, values.at(-1))) values.push(this.sum());
    }
    return assign();
  }

  /** Concatenation, and Python's `/` between paths. */
  sum(): Value {
    let value = this.#chain();
    while (isOpenFlags(value) && this.sees(/^\|$/) && this.peek(1).type === "name") {
      this.at++;
      const next = this.#chain();
      if (isOpenFlags(next)) value = { text: UNKNOWN, name: `${value.name?.slice(0, 200)}|${next.name}` };
    }
    for (;;) {
      const joins = value.isPath === true && this.sees(/^\/$/);
      const adjacent =
        this.language === "python" && this.peek().type === "string" && this.peek(-1).type === "string";
      if (!joins && !adjacent && !this.sees(this.language === "perl" ? /^\.$/ : /^\+$/)) return value;
      if (!adjacent) this.at++;
      const next = this.isAtEnd() ? NOTHING : this.#chain();
      this.site.reading.spend(
        next.text.length + (joins || value.items ? value.text.length + (value.items?.length ?? 0) : 0),
      );
      if (value.items) value = { text: UNKNOWN, items: [...value.items, ...(next.items ?? [NOTHING])] };
      else
        value = joins
          ? { text: joinPaths([value, next], true), isPath: true }
          : { text: value.text + next.text };
    }
  }

  #primary(): Value {
    const token = this.peek();
    this.at++;
    if (token.type === "string" || token.type === "command") {
      const text = stringText(
        this.language,
        token,
        (expression) => this.#spent(this.evaluate(expression)).text,
      );
      return {
        text:
          token.type === "string"
            ? text
            : derivedFrom(this.site.script(text, { cwd: this.site.cwd, masked: true })),
      };
    }
    if (token.type === "name") {
      if (this.sees(/^[-+*/.|]=$/)) forget(this, token, NOTHING);
      const items = this.sees(/^\.$/) ? this.variables.get(token.text)?.items : undefined;
      if (items && REARRANGES.test(this.peek(1).text)) forget(this, token, NOTHING);
      if (items && GROWS.test(this.peek(1).text) && items.at(-1) !== NOTHING)
        forget(this, token, { ...computedFrom(items), items: [...items, NOTHING] });
      return this.variables.get(token.text) ?? { text: UNKNOWN, name: token.text };
    }
    if (token.type === "other") return { text: UNKNOWN, name: token.text.slice(0, 8).replace(/\D.*/s, "") };
    if (token.text === "=>") forgetBehind(this, -1);
    if (token.text === "|" && this.language === "ruby") forget(this, this.peek());
    if (!"([{".includes(token.text) || this.depth >= DEEPEST) return NOTHING;

    const { items, fields } = this.group(false);
    if (token.text === "(" && items.length === 1) return items[0] ?? NOTHING;
    return { ...computedFrom(items), ...(token.text === "{" ? { fields } : { items }) };
  }

  #spent(value: Value): Value {
    this.site.reading.spend(value.text.length + (value.items?.length ?? 0));
    return value;
  }

  /** A value with the members, calls and subscripts that follow it. */
  #chain(): Value {
    const member = this.language === "perl" ? /^(->|::)$/ : /^(\??\.|::)$/;
    const subscript = this.language === "perl" ? /^[[{]$/ : /^\[$/;
    let value = this.peek().type === "symbol" && !this.sees(/^[([{]$/) ? undefined : this.#primary();
    if (!value) return this.#primary();
    while (this.depth < DEEPEST) {
      this.#spent(value);
      if (value.name !== undefined && STDIN.test(value.name)) value = { text: derivedFrom(this.site.stdin) };
      if (this.sees(member) && this.peek(1).type === "name") {
        this.at += 2;
        value = this.member(value, this.peek(-1).text);
      } else if (this.sees(/^\($/)) value = this.#call(value.name, this.#arguments(value));
      else if (this.sees(subscript)) value = this.#subscript(value, this.#arguments(value));
      else if (this.#takesBareArguments(value.name)) value = this.#call(value.name, this.#bareArguments());
      else break;
    }
    return value;
  }

  member(receiver: Value, member: string): Value {
    if (receiver.name !== undefined && !/^(read|write)_(text|bytes)$/.test(member)) {
      const isVariable =
        member !== "get" && member !== "fetch" && meaningOf(this.language, receiver.name) === "variable";
      if (isVariable) return this.#call(receiver.name, { items: [{ text: member }], fields: new Map() });
      return { text: UNKNOWN, name: `${receiver.name.slice(0, 100)}.${member}` };
    }
    if (!this.sees(/^\($/)) return propertyOf(receiver, member);
    // Whatever their receiver is called, only Node's own modules have methods such as `rmSync`.
    if (member.endsWith("Sync")) return { text: UNKNOWN, name: member };
    const head = /^(forEach|map)$/.test(member) ? loopHeadAt("callback", this.tokens, this.at) : undefined;
    if (head && canRepeat(this, receiver.items)) {
      this.at = head.end;
      repeat(this, head.variable, receiver.items, endOf("bracket", this.tokens, head.end));
      this.at++;
      return computedFrom([receiver]);
    }
    const args = this.#arguments(receiver);
    // As in `download.then(eval)`.
    const callback = args.items.find(({ name }) => meaningOf(this.language, name ?? "") === "evaluate");
    if (callback) return this.#call(callback.name, { ...args, items: [computedFrom([receiver])] });
    return applyMethod(receiver, member, args, this);
  }

  #subscript(receiver: Value, args: InlineArguments): Value {
    if (meaningOf(this.language, receiver.name ?? "") === "variable") return this.#call(receiver.name, args);
    const isArgument = receiver.name === "sys.argv" || receiver.name === "process.argv";
    const argument = isArgument ? this.#args[Number(args.items[0]?.name) - 1] : undefined;
    return argument === undefined ? computedFrom([receiver]) : { text: argument };
  }

  #arguments(receiver: Value): InlineArguments {
    const passed = this.passed;
    const downloads = isFetched(receiver.text) || meaningOf(this.language, receiver.name ?? "") === "fetch";
    if (downloads) this.passed = { text: FETCHED };
    this.at++;
    const args = this.group(true);
    this.passed = passed;
    return args;
  }

  /** Ruby and Perl need no parentheses around arguments. */
  #takesBareArguments(name: string | undefined): boolean {
    if (name === undefined || this.language === "python" || this.language === "javascript") return false;
    const meaning = meaningOf(this.language, name);
    if (meaning === "home" || meaning === "cwd") return true;
    return meaning !== undefined && /^(string|name|command|other)$/.test(this.peek().type);
  }

  #bareArguments(): InlineArguments {
    const items: Value[] = [];
    this.depth++;
    for (let more = !this.isAtEnd() && this.peek().type !== "symbol"; more;) {
      if (IGNORED.test(this.peek().text)) this.at++;
      items.push(this.sum());
      more = this.sees(/^,$/) && ++this.at < this.tokens.length;
    }
    this.depth--;
    return { items, fields: new Map() };
  }

  #call(name: string | undefined, args: InlineArguments): Value {
    this.site.reading.spend(this.opened.length);
    const meaning =
      name && ["", ...this.opened].map((module) => meaningOf(this.language, module + name)).find(Boolean);
    if (!meaning) return computedFrom(args.items);
    for (const value of [...args.items, ...args.fields.values()]) this.#spent(value);
    return applyMeaning(meaning, args, this);
  }
}

/** Reads a program given in the call itself, and returns its output. */
export function readInline(language: Language, code: string, site: Launcher, args: string[] = []): string {
  const reader = new InlineReader(language, site, args);
  site.reading.nested(() => reader.evaluate(code));
  return reader.hasFetched ? FETCHED : derivedFrom(site.stdin);
}
