/** Whether a ban such as "never run `npx prisma db push`" is about the command, or about that way of starting it. */
import { codeSpans } from "../incidents/wording.ts";

/** Not before a program alone, as in `npx tsc`, nor before one version of it. */
const LAUNCHER = /^(?:npx|bunx|pnpx|(?:npm|pnpm|yarn) (?:exec|dlx)) (?=\w[\w.-]* \w)/;
const ONLY_LAUNCHES = /^(?:npx|bunx|pnpx|bun|pnpm|yarn|(?:npm|pnpm|yarn|bun) (?:exec|dlx|x))$/;
const SPEAKS_OF_STARTING =
  /\b(?:npx|bunx?|pnpx|pnpm|yarn|local(?:ly)?|global(?:ly)?|install(?:ed)?|download\w*|versions?|pinned|package manager|prefix|wrapper|binary|directly)\b/i;

/**
 * Takes the launcher off a banned command, so that the ban holds under any other. It stays if the `otherWords` around
 * the ban may recommend another way to start the same thing: a rule that stops its own remedy is the worse mistake.
 */
export function withoutLauncher(command: string, otherWords: string): string {
  const launched = command.replace(LAUNCHER, "");
  if (launched === command) return command;
  const prose = otherWords.replace(/`[^`]*`/g, "");
  const isRemedy = (code: string): boolean => ONLY_LAUNCHES.test(code) || mayStart(code, launched);
  return SPEAKS_OF_STARTING.test(prose) || [prose, ...codeSpans(otherWords)].some(isRemedy)
    ? command
    : launched;
}

/** Tells whether a text names the command's program, by any path or version, and no other use of it. */
function mayStart(text: string, command: string): boolean {
  const [program, ...wanted] = command.split(" ");
  const words = text.split(/\s+/);
  return words.some((word, at) => {
    const [name] = word.slice(word.lastIndexOf("/") + 1).split("@");
    return (
      name === program &&
      wanted.every((each, next) => !/^\w/.test(words[at + 1 + next] ?? "") || words[at + 1 + next] === each)
    );
  });
}
