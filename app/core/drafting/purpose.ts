/** How much of a command a ban means, where its sentence says what the command is not to be used for. */
import { FAMILIES } from "../effects/programs/habits.ts";

const PACKAGES = String.raw`(?:\w+ ){0,2}(?:packages?|dependenc(?:y|ies)|deps|librar(?:y|ies))`;
const INSTALLS = new RegExp(
  String.raw`\b(?:install(?:s|ing|ations?)?\b|(?:add(?:ing)?|for) ${PACKAGES})`,
  "i",
);
const MANAGES = new RegExp(
  String.raw`\b(?:(?:package|dependency) manage(?:r|ment)|manag(?:e|ing) ${PACKAGES})`,
  "i",
);
const ALL_USES = /\bfor (?:everything|all (?:\w+ )?(?:commands|operations))\b/i;

const INSTALLERS = FAMILIES.flat().filter((command) => /^\S+ (?:install|add)$/.test(command));

/**
 * Lists the uses of `command` that serve a purpose: "Add packages with uv" means `pip install`, and leaves `pip list`
 * alone. Gives nothing where they cannot be told from its other uses.
 */
export function usesFor(purpose: string, command: string): string[] | undefined {
  if (ALL_USES.test(purpose)) return [command];
  const [program = "", verb] = command.split(" ");
  const installers = INSTALLERS.filter((each) => each.startsWith(`${program} `));
  if (installers.length === 0) return undefined;
  if (MANAGES.test(purpose)) return [command];
  if (!INSTALLS.test(purpose)) return undefined;
  if (verb === undefined) return installers;
  return installers.includes(`${program} ${verb}`) ? [command] : undefined;
}
