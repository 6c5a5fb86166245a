/** What a frozen answer holds a later release to: every key and value, except the wording of sentences. */

const ANY = "<any>";
const TEXT = "<text>";
/** The user's own words, which no release may change. */
const VERBATIM = ["quote", "fragment"];
/** Prose even where it is one word. Any other string is prose if it has a space. */
const PROSE = ["title", "reason", "hint", "message"];
const TIME = /^\d{4}-\d\d-\d\dT/;

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);

/** `open` names keys that must stay, but whose values a later release may choose anew. */
export function freeze(value, open: string[] = [], key = "") {
  if (open.includes(key)) return ANY;
  if (Array.isArray(value)) {
    // A finding that only warns is advice, which a release may give or drop.
    const binding = value.filter(
      (each) => !(key === "children" && each.warning && each.children.length === 0),
    );
    return binding.map((each) => freeze(each, open, key));
  }
  if (isObject(value))
    return Object.fromEntries(Object.keys(value).map((name) => [name, freeze(value[name], open, name)]));
  if (typeof value !== "string" || VERBATIM.includes(key)) return value;
  if (PROSE.includes(key) || /\s/.test(value)) return TEXT;
  // The test's clock runs on from a fixed start.
  return TIME.test(value) ? value.slice(0, 10) : value;
}

/** Where `actual` breaks with `frozen`. Objects may gain keys, and a result tree may gain nodes. */
export function breaches(frozen, actual, at = ""): string[] {
  const differs = [`${at}: was ${JSON.stringify(frozen)}, is ${JSON.stringify(actual)}`];
  if (Array.isArray(frozen)) {
    if (!Array.isArray(actual)) return differs;
    if (at.endsWith(".children")) return frozen.flatMap((node) => nodeBreaches(node, actual, at));
    if (frozen.length !== actual.length) return differs;
    return frozen.flatMap((each, index) => breaches(each, actual[index], `${at}[${index}]`));
  }
  if (isObject(frozen)) {
    if (!isObject(actual)) return differs;
    return Object.keys(frozen).flatMap((key) => breaches(frozen[key], actual[key], `${at}.${key}`));
  }
  return holds(frozen, actual) ? [] : differs;
}

function nodeBreaches(node, nodes, at: string) {
  const tried = nodes
    .filter(({ id }) => id === node.id)
    .map((each) => breaches(node, each, `${at}/${node.id}`));
  return tried.sort((a, b) => a.length - b.length)[0] ?? [`${at}/${node.id} is gone`];
}

function holds(frozen, actual) {
  if (frozen === ANY) return actual !== undefined;
  if (frozen === TEXT) return typeof actual === "string";
  if (typeof frozen === "number") return typeof actual === "number" && Math.abs(frozen - actual) < 1e-6;
  return frozen === actual || (TIME.test(actual) && frozen === actual.slice(0, 10));
}
