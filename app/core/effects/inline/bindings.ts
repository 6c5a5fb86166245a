/** The statements that give names their values: imports, destructuring, parameters and loops. */
import { UNKNOWN } from "../marks.ts";
import { applyMeaning } from "./calls.ts";
import { meaningOf } from "./library.ts";
import { DEEPEST, IGNORED, type Reader } from "./reader.ts";
import { destructuringAt, endOf, endOfBlock, loopHeadAt } from "./shapes.ts";
import type { Token } from "./tokens.ts";
import { NOTHING, type Value, computedFrom } from "./values.ts";

/** Handles `{a: b} = module` and `{a as b} from "module"`. False for anything else. */
export function readDestructuring(reader: Reader): boolean {
  const pattern =
    reader.language === "javascript" && reader.sees(/^\{$/) && destructuringAt(reader.tokens, reader.at);
  if (!pattern) return false;
  reader.at = pattern.end;
  const isImport = reader.peek(-1).text === "from";
  if (reader.peek().text === "await") reader.at++;
  const given = reader.isAtEnd() ? NOTHING : reader.sum();
  const owner = isImport ? applyMeaning("import", { items: [given], fields: new Map() }, reader) : given;
  for (const { key, local } of pattern.names) {
    const value = owner.name === undefined ? computedFrom([owner]) : reader.member(owner, key);
    // A name that is kept, such as `rmSync`, is still known when its module is not.
    const isKept = key === local && value.text === UNKNOWN && !meaningOf(reader.language, value.name ?? "");
    if (isKept) reader.variables.delete(local);
    else reader.variables.set(local, value);
  }
  return true;
}

/** Handles a `for` statement with one variable. False for anything else. */
export function readLoop(reader: Reader): boolean {
  const [language, tokens, start] = [reader.language, reader.tokens, reader.at];
  if (reader.peek().text !== "for" || (language !== "python" && language !== "javascript")) return false;
  const isPython = language === "python";
  const head = isPython && reader.peek(-1).type !== "end" ? undefined : loopHeadAt(language, tokens, start);
  if (!head) return false;
  reader.at = head.end;
  const { items } = reader.isAtEnd() ? NOTHING : reader.sum();
  reader.variables.set(head.variable, reader.passed);
  if (!reader.sees(isPython ? /^:$/ : /^\)$/)) {
    // The rest of the head, whose bracket is open.
    if (!isPython && reader.depth < DEEPEST) reader.group(false);
    return true;
  }
  reader.at++;
  if (canRepeat(reader, items))
    repeat(
      reader,
      head.variable,
      items,
      isPython ? endOfBlock(tokens, start) : endOf("statement", tokens, reader.at),
    );
  return true;
}

export function canRepeat(reader: Reader, items: Value[] | undefined): items is Value[] {
  return items !== undefined && items.length > 0 && reader.depth < DEEPEST && reader.site.reading.canAfford();
}

/** Reads up to `end` once for each item while that is cheap, then once with an unknown item for all the rest. */
export function repeat(reader: Reader, variable: string, items: Value[], end: number): void {
  const body = reader.tokens.slice(reader.at, end);
  const work = body.reduce((sum, { text }) => sum + 10 + text.length, 10);
  for (const item of items) {
    const isCheap = reader.site.reading.canAfford(work);
    reader.site.reading.spend(isCheap ? work : body.length);
    reader.variables.set(variable, isCheap ? item : NOTHING);
    reader.read(body);
    if (!isCheap) break;
  }
  reader.variables.set(variable, NOTHING);
  reader.at = end;
}

export function forget(reader: Reader, token: Token, value = reader.passed): void {
  if (token.type === "name") reader.variables.set(token.text, value);
}

/** Forgets the names in a list such as `(a, b)` that ends just before `offset`. */
export function forgetBehind(reader: Reader, offset: number): void {
  for (let back = offset - 1; back > offset - 16; back--) {
    if (reader.peek(back).type !== "name" && !reader.sees(/^[,)]$/, back)) return;
    forget(reader, reader.peek(back));
  }
}

/** Handles a keyword that binds names. False for any other name. */
export function readBinding(reader: Reader, word: string, previous: Value | undefined): boolean {
  const isPython = reader.language === "python";
  if (isPython && (word === "import" || (word === "from" && reader.peek(-1).type !== "name")))
    readPythonImport(reader);
  else if (word === "from" && reader.peek(1).type === "string") {
    const imported = { items: [{ text: reader.peek(1).text }], fields: new Map<string, Value>() };
    forget(reader, reader.peek(-1), applyMeaning("import", imported, reader));
    reader.at += 2;
  } else if (isPython && word === "as") {
    forget(reader, reader.peek(1), previous ?? NOTHING);
    reader.at += 2;
  } else if (/^(def|function|sub|lambda|for|foreach)$/.test(word)) {
    const isList = (): boolean => reader.peek().type === "name" || reader.sees(/^[,*]$/);
    const inList = (): boolean => isList() && !/^(in|of)$/.test(reader.peek().text);
    for (reader.at++; inList(); reader.at++) forget(reader, reader.peek());
    for (let ahead = 1; reader.sees(/^\($/) && ahead < 32 && !reader.sees(/^\)$/, ahead); ahead++) {
      if (reader.sees(/^[,(]$/, ahead - 1) || IGNORED.test(reader.peek(ahead - 1).text))
        forget(reader, reader.peek(ahead));
    }
  } else return false;
  return true;
}

function readPythonImport(reader: Reader): void {
  const words: string[] = [];
  while (reader.peek().type !== "end") words.push(reader.tokens[reader.at++]?.text ?? "");
  const start = words.indexOf("import");
  const module = start > 0 ? `${words.slice(1, start).join("")}.` : "";
  const imported = words.slice(start + 1).filter((word) => !/^[()]$/.test(word));
  for (const entry of imported.join(" ").split(" , ")) {
    if (entry === "*") reader.opened.push(module);
    const [name = "", alias] = entry.replaceAll(" . ", ".").split(" as ");
    reader.variables.set(alias ?? name, { text: UNKNOWN, name: module + name });
  }
}
