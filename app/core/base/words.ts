/** Writes a number with its noun: `count(2, "policy", "policies")` is "2 policies". */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${String(n).replace(/\B(?=(\d{3})+$)/g, ",")} ${n === 1 ? one : many}`;
}

/** Writes a share as a percentage, to three significant figures: `percent(0.002)` is "0.2%". */
export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

/** Joins items as "a, b and c". */
export function series(items: readonly string[], conjunction: "and" | "or" = "and"): string {
  return items.length < 2
    ? items.join("")
    : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** Puts the text on one line, cut to `max` characters. Redaction cannot recognise half a key, so little of one stays. */
export function excerpt(text: string, max = 120): string {
  const characters = [
    ...text
      .trim()
      .slice(0, max * 8)
      .replace(/\s+/g, " "),
  ];
  if (characters.length <= max) return characters.join("");
  const start = characters.slice(0, max - 1).join("");
  return `${start.replace(/(?<![\w-])[\w-]{13,}$/, (word) => (/\d/.test(word) ? word.slice(0, 12) : word))}…`;
}

/** Puts the text on one line, without terminal codes, control characters or marks that reorder it. */
export function plainLine(text: string): string {
  return text
    .replace(/\p{Cc}(?<=[^\s])\[[\d;?]*[A-Za-z]|[^\P{Cf}\u200c\u200d]/gu, "")
    .replace(/[\p{Cc}\s]+/gu, " ")
    .trim();
}

/** Quotes text as one shell word that stands for exactly that text. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) && !/^\w+=/.test(text)
    ? text
    : `'${text.replaceAll("'", `'\\''`)}'`;
}
