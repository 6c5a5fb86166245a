/** As much Starlark as most rules files use: calls whose arguments are strings and lists of them. Nothing is run. */

export type Literal = string | Literal[];

export interface StarlarkCall {
  offset: number;
  /** By name, or by position from "0". One that is computed is undefined. */
  args: Map<string, Literal | undefined>;
}

interface Token {
  text: string;
  offset: number;
}

const TOKEN = /#.*|r?(?:"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\[^])*"|'(?:[^'\\\n]|\\[^])*')|\w+|\S/g;
const STRING = /^(r?)("""|'''|"|')([^]*)\2$/;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };
const DEEPEST = 2;

/** Finds each call of a function. */
export function callsOf(name: string, source: string): StarlarkCall[] {
  const tokens = [...source.matchAll(TOKEN)]
    .map((found) => ({ text: found[0], offset: found.index }))
    .filter(({ text }) => !text.startsWith("#"));
  const starts = [...tokens.keys()].filter((at) => tokens[at]?.text === name && tokens[at + 1]?.text === "(");
  return starts.map((at, nth) => {
    const args = itemsOf(tokens.slice(at + 1, starts[nth + 1])).items.map(
      (item, position): [string, Literal | undefined] =>
        item[1]?.text === "="
          ? [item[0]?.text ?? "", literalOf(item.slice(2))]
          : [String(position), literalOf(item)],
    );
    return { offset: tokens[at]?.offset ?? 0, args: new Map(args) };
  });
}

/** Splits what the first token's bracket holds at its commas. `length` counts the tokens through the closing one. */
function itemsOf(tokens: readonly Token[]): { items: Token[][]; length?: number } {
  const items: Token[][] = [[]];
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    if (/^[([{]$/.test(token.text)) depth++;
    if (/^[)\]}]$/.test(token.text) && --depth === 0)
      return { items: items.filter(({ length }) => length > 0), length: at + 1 };
    if (depth === 1 && token.text === ",") items.push([]);
    else if (at > 0) items.at(-1)?.push(token);
  }
  return { items: [] };
}

function literalOf(tokens: readonly Token[], depth = 0): Literal | undefined {
  const first = tokens[0]?.text ?? "";
  if (first === "[" && depth < DEEPEST) {
    const { items, length } = itemsOf(tokens);
    const values = items.map((item) => literalOf(item, depth + 1));
    return length === tokens.length && values.every((value) => value !== undefined) ? values : undefined;
  }
  const [, raw, , text] = (tokens.length === 1 && STRING.exec(first)) || [];
  return raw ? text : text?.replace(/\\([^])/g, (_, character: string) => ESCAPES[character] ?? character);
}
