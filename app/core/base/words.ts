/** `count(2, "policy", "policies")` is "2 policies". */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${String(n).replace(/\B(?=(\d{3})+$)/g, ",")} ${n === 1 ? one : many}`;
}

/** `percent(0.002)` is "0.2%". To three significant figures. */
export function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

/** "a, b and c". */
export function series(items: readonly string[], conjunction: "and" | "or" = "and"): string {
  return items.length < 2
    ? items.join("")
    : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}

/** The text on one line, cut to `max` characters. */
export function excerpt(text: string, max = 120): string {
  const characters = [
    ...text
      .trim()
      .slice(0, max * 8)
      .replace(/\s+/g, " "),
  ];
  return characters.length > max ? `${characters.slice(0, max - 1).join("")}…` : characters.join("");
}

/** One shell word that stands for exactly this text. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) && !/^\w+=/.test(text)
    ? text
    : `'${text.replaceAll("'", `'\\''`)}'`;
}
