/** All that the demo prints. `expect` is both its narration and its test. */
import { styleText } from "node:util";

type Style = Parameters<typeof styleText>[0];

const WIDTH = Math.min(process.stdout.columns || 110, 110);
const COLOR = process.stdout.isTTY && process.stdout.hasColors();

let acts = 0;
let expectations = 0;

/** The story did not go as told. */
export class Surprise extends Error {}

function paint(style: Style, text: string) {
  return COLOR ? styleText(style, text) : text;
}

/** A line that is too long continues under its own indentation. */
function wrap(text: string, width: number) {
  return text.split("\n").flatMap((line) => {
    const indent = `${/^ */.exec(line)![0]}${/^ |^\W /u.test(line) ? "  " : ""}`;
    const lines = [];
    for (let at; line.length > width && (at = line.lastIndexOf(" ", width)) > indent.length;) {
      lines.push(line.slice(0, at));
      line = indent + line.slice(at + 1);
    }
    return [...lines, line];
  });
}

function print(margin: string, text: string, style?: Style) {
  for (const line of wrap(text, WIDTH - 6)) console.log(margin + (style ? paint(style, line) : line));
}

export function opening(title: string, note: string) {
  print("", `\n${title}`, "bold");
  print("", note, "dim");
}

export function act<T>(title: string, play: () => Promise<T>) {
  print("", `\n${`━━ ${++acts}. ${title} `.padEnd(WIDTH - 6, "━")}`, ["bold", "cyan"]);
  return play();
}

export function say(text: string) {
  console.log();
  print("  ", text);
}

export function typed(who: string, command: string) {
  console.log(`\n  ${paint("dim", `${who} $`)} ${paint("bold", command)}`);
}

/** What a program or a page shows. */
export function show(text: string) {
  if (text.trim()) print(paint("dim", "  │ "), text.trimEnd());
}

export function expect(holds: unknown, claim: string, seen?: unknown): asserts holds {
  if (!holds) {
    const detail = typeof seen === "string" ? seen : JSON.stringify(seen, null, 2);
    throw new Surprise([`Expected: ${claim}`, detail].filter(Boolean).join("\n"));
  }
  expectations++;
  print("  ", `✓ ${claim}`, "green");
}

export function closing() {
  print("", `\nAll ${expectations} expectations held, in ${acts} acts.\n`, ["bold", "green"]);
}

export function fail(thrown: unknown) {
  const text = thrown instanceof Surprise ? thrown.message : ((thrown as Error).stack ?? String(thrown));
  console.error(`\n${paint("red", `✗ ${text}`)}\n`);
}
