import type { ArithmeticExpression, ParsedScript, Word, WordPart } from "unbash";
import { flatMap } from "../../base/collections.ts";
import type { Stream } from "../flow.ts";
import { STAMP, UNKNOWN, isKnown, markWildcards } from "../marks.ts";
import { type Atom, atomsOf, expandBraces } from "./braces.ts";
import { type Expanded, expandParameter, parameterValues } from "./parameters.ts";
import { type Shell, masking, subshellOf } from "./shell.ts";
import { qualifiedGlob, withSubscripts } from "./zsh.ts";

/** A stretch of an expanded word. `loose` text came from an unquoted expansion, and is split into fields. */
type Piece = { text: string; loose?: boolean } | "next field";

interface Mode {
  quoted: boolean;
  /** Unquoted wildcards are live. Not so in an assignment. */
  wildcards: boolean;
  /** Unquoted text is split too, as in the `a b` of `${name:-a b}`. */
  loose?: boolean;
}

function literal(raw: string, mode: Mode): Piece[] {
  if (!/[\\*?[]/.test(raw)) return [{ text: raw, loose: mode.loose && !mode.quoted }];
  return raw.split(/\\([^])/).map((text, index) => {
    if (index % 2 === 1) return { text: text === "\n" ? "" : text };
    return { text: mode.wildcards && !mode.quoted ? markWildcards(text) : text };
  });
}

function tilde(user: string, shell: Shell): string {
  const { scope, reading } = shell;
  if (user === "") return scope.values("HOME")[0] ?? reading.place.home;
  if (user === "+") return scope.cwd;
  if (user === "-") return scope.values("OLDPWD")[0] ?? UNKNOWN;
  if (reading.place.home.endsWith(`/${user}`)) return reading.place.home;
  return user === "root" ? "/root" : UNKNOWN;
}

function substitute(script: ParsedScript | undefined, text: string, shell: Shell, output: Stream): string {
  shell.reading.spend(text.length);
  if (!script) return UNKNOWN;
  return shell.reading.flow.within({ output }, () => shell.readScript(script, masking(subshellOf(shell))));
}

function withoutTrailingNewlines(text: string): string {
  let end = text.length;
  while (text.charAt(end - 1) === "\n") end--;
  return text.slice(0, end);
}

/** Reads the commands inside, and forgets the variables that it changes. The value itself is not computed. */
export function readArithmetic(expression: ArithmeticExpression | undefined, shell: Shell): void {
  const forget = (target: ArithmeticExpression): void => {
    if (target.type === "ArithmeticWord" && /^\w+$/.test(target.value))
      shell.scope.set(target.value, [STAMP]);
  };
  const pending = expression ? [expression] : [];
  for (let node = pending.pop(); node; node = pending.pop()) {
    shell.reading.spend(10);
    if (node.type === "ArithmeticBinary") {
      if (/^([-+*/%&|^]|<<|>>)?=$/.test(node.operator)) forget(node.left);
      pending.push(node.right, node.left);
    } else if (node.type === "ArithmeticUnary") {
      if (node.operator.length === 2) forget(node.operand);
      pending.push(node.operand);
    } else if (node.type === "ArithmeticTernary") pending.push(node.alternate, node.consequent, node.test);
    else if (node.type === "ArithmeticGroup") pending.push(node.expression);
    else if (node.type === "ArithmeticWord") expandParts(node.parts ?? [], shell);
    else substitute(node.script, node.text, shell, []);
  }
}

function valuePieces(expanded: Expanded, written: string, shell: Shell, mode: Mode): Piece[] {
  if (!Array.isArray(expanded)) {
    const word = expanded;
    return shell.reading.nested(() => piecesOf(wordAtoms(word, shell), shell, { ...mode, loose: true }));
  }
  const separate = mode.quoted ? /^\$\{?(@|\w+\[@\])/.test(written) : true;
  const values = separate ? expanded : [expanded.join(shell.scope.values("IFS")[0]?.charAt(0) ?? " ")];
  return values.flatMap((value, index): Piece[] => {
    shell.reading.spend(value.length + 40);
    const text = mode.wildcards && !mode.quoted ? markWildcards(value) : value;
    const piece = { text, loose: !mode.quoted };
    return index === 0 ? [piece] : ["next field", piece];
  });
}

function partPieces(part: WordPart, shell: Shell, mode: Mode): Piece[] {
  const { flow } = shell.reading;
  switch (part.type) {
    case "DoubleQuoted":
    case "LocaleString":
      if (part.parts.length === 0) return [{ text: "" }];
      return withSubscripts(part.parts, shell).flatMap((child) =>
        partPieces(child, shell, { ...mode, quoted: true }),
      );
    case "SimpleExpansion":
      flow.now.words.push(flow.variable(part.text.slice(1)));
      // In zsh, the name of an array stands for all of it.
      return valuePieces(parameterValues(part.text.slice(1), shell, "@"), part.text, shell, mode);
    case "ParameterExpansion": {
      // A length, and the word of `${name:+word}`, show nothing of the value.
      const isHidden =
        part.prefix === "#" || (part.operation?.type === "Default" && part.operation.operator.endsWith("+"));
      if (!isHidden)
        flow.now.words.push(part.prefix === "!" ? flow.environment : flow.variable(part.parameter));
      const textOf = (word: Word, wildcards = false): string =>
        shell.reading.nested(() =>
          joined(piecesOf(wordAtoms(word, shell), shell, { quoted: false, wildcards })),
        );
      shell.reading.spend(part.text.length);
      const pieces = valuePieces(expandParameter(part, shell, textOf), part.text, shell, mode);
      return pieces.length === 0 && mode.quoted && !part.text.includes("@") ? [{ text: "" }] : pieces;
    }
    case "CommandExpansion":
      return valuePieces(
        [withoutTrailingNewlines(substitute(part.script, part.text, shell, flow.now.words))],
        "",
        shell,
        mode,
      );
    case "ArithmeticExpansion":
      shell.reading.spend(part.text.length);
      shell.reading.nested(() => readArithmetic(part.expression, shell));
      return [{ text: STAMP }];
    case "ProcessSubstitution": {
      const content: Stream = [];
      const output = part.operator === "<" ? substitute(part.script, part.text, shell, content) : UNKNOWN;
      const path = `/dev/fd/${63 + shell.reading.pipes.size}`;
      shell.reading.pipes.set(path, output);
      flow.fill(path, content);
      if (part.operator === ">" && part.script) shell.sinks.push({ path, script: part.script });
      return [{ text: path }];
    }
    case "ExtendedGlob":
      return [{ text: qualifiedGlob(part.text) }];
    case "BraceExpansion":
      return [{ text: part.text }];
    default:
      return [{ text: part.value }];
  }
}

function piecesOf(atoms: Atom[], shell: Shell, mode: Mode): Piece[] {
  const merged: Atom[] = [];
  for (const atom of atoms) {
    const last = merged.at(-1);
    if (typeof atom === "string" && typeof last === "string") merged[merged.length - 1] = last + atom;
    else merged.push(atom);
  }
  return flatMap(merged, (atom, index) => {
    if (typeof atom !== "string") return partPieces(atom, shell, mode);
    shell.reading.spend(atom.length);
    const home = index === 0 && !mode.quoted ? /^(\w+=)?~([\w.+-]*)(?=\/|$)/.exec(atom) : null;
    if (!home || (home[0] === atom && merged.length > 1)) return literal(atom, mode);
    return [
      { text: (home[1] ?? "") + tilde(home[2] ?? "", shell) },
      ...literal(atom.slice(home[0].length), mode),
    ];
  });
}

function wordAtoms(word: Word, shell: Shell): Atom[] {
  return word.parts ? atomsOf(withSubscripts(word.parts, shell)) : [word.text].filter((text) => text !== "");
}

function joined(pieces: Piece[]): string {
  return pieces.map((piece) => (piece === "next field" ? " " : piece.text)).join("");
}

function splitFields(pieces: Piece[], shell: Shell): string[] {
  const fields: string[] = [];
  let current: string | undefined;
  const close = (): void => {
    if (current !== undefined) fields.push(current);
    current = undefined;
  };
  for (const piece of pieces) {
    if (piece === "next field") close();
    else if (!piece.loose) current = (current ?? "") + piece.text;
    else {
      const [set = " \t\n"] = shell.scope.values("IFS");
      const separators = isKnown(set) ? set.slice(0, 16) : " \t\n";
      for (const char of piece.text) {
        if (separators.includes(char)) close();
        else current = (current ?? "") + char;
      }
    }
  }
  close();
  return fields;
}

function alternativesOf(word: Word, shell: Shell): Atom[][] {
  const atoms = wordAtoms(word, shell);
  const hasBraces = atoms.some((atom) => typeof atom === "string" && atom.includes("{"));
  return hasBraces ? expandBraces(atoms, shell.reading) : [atoms];
}

/** Expands the value in `export name=value`, which unlike a plain assignment's has its braces expanded. */
export function expandDeclared(word: Word, shell: Shell): string[] {
  const mode = { quoted: false, wildcards: false };
  const words = alternativesOf(word, shell);
  // Once braces have expanded, the words are ordinary ones and are split.
  if (words.length > 1)
    return words.map((each) => splitFields(piecesOf(["=", ...each], shell, mode), shell)[0]?.slice(1) ?? "");
  return [expandText(word, shell)];
}

/** Expands a word into the arguments that it becomes. Commands inside it are read on the way. */
export function expandWord(word: Word, shell: Shell): string[] {
  const words = alternativesOf(word, shell);
  const mode = { quoted: false, wildcards: true };
  const fields = flatMap(words, (each) => splitFields(piecesOf(each, shell, mode), shell));
  shell.reading.spend(40 * fields.length);
  return fields;
}

/** Expands a word where the shell neither splits nor globs: an assignment's value, a here-string. */
export function expandText(word: Word, shell: Shell): string {
  return joined(piecesOf(wordAtoms(word, shell), shell, { quoted: false, wildcards: false }));
}

/** Expands the parts of a heredoc, as if in double quotes. */
export function expandParts(parts: readonly WordPart[], shell: Shell): string {
  return joined(parts.flatMap((part) => partPieces(part, shell, { quoted: true, wildcards: false })));
}
