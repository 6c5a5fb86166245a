import { ThymusError } from "../../base/errors.ts";

const MAX_ALTERNATIVES = 256;

/** Expands `*.{js,ts}` to `*.js` and `*.ts`. As in a shell, braces with no comma between them are plain text. */
export function expandBraces(source: string): string[] {
  const expanded: string[] = [];
  const pending = [source];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const alternatives = expandOneGroup(next);
    if (alternatives) pending.push(...alternatives.reverse());
    else expanded.push(next);
    if (expanded.length + pending.length > MAX_ALTERNATIVES) {
      throw new ThymusError(
        `The braces in this glob stand for more than ${MAX_ALTERNATIVES} alternatives.`,
        "Use * or a set such as [a-z] for some of them.",
      );
    }
  }
  return expanded;
}

/** An outer group goes first. Otherwise its other members would be repeated for each member of an inner one. */
function expandOneGroup(source: string): string[] | undefined {
  /** For each open group, where its brace and its commas stand. */
  const open: number[][] = [];
  /** The same for the chosen group, with its closing brace. */
  let chosen: number[] = [];
  for (let at = 0; at < source.length; at++) {
    const character = source[at];
    if (character === "\\") at++;
    else if (character === "{") open.push([at]);
    else if (character === ",") open.at(-1)?.push(at);
    else if (character === "}") {
      const marks = open.pop() ?? [];
      if (marks.length > 1 && (marks[0] ?? at) < (chosen[0] ?? at)) chosen = [...marks, at];
    }
  }
  const end = chosen.pop();
  if (end === undefined) return undefined;
  const [before, after] = [source.slice(0, chosen[0]), source.slice(end + 1)];
  return chosen.map((mark, index) => before + source.slice(mark + 1, chosen[index + 1] ?? end) + after);
}
