/** What nearly all programs agree on. It is how an option that the tables lack is read. */

const SWITCH =
  /^--?(no-.+|verbose|quiet|silent|debug|force|yes|all|global|recursive|help|offline|locked|frozen|json|auto-approve|non-interactive|dry-?run)$/;

/** A command that only looks, or that runs another. What follows it is a name, whatever it looks like. */
const VERB = /^(get|list|ls|describe|show|view|help|search|logs|status|diff|run|exec|install|add)$/;

/** Tells whether the word after an option that the tables lack could be its value. */
export function mayBeValue(option: string, word: string): boolean {
  return !SWITCH.test(option) && !VERB.test(word);
}

/** Tells whether a value turns its flag off, as in `--force=false` and `--dry-run=none`. */
export function switchesOff(flag: string, value: string): boolean {
  return /^false$/i.test(value) || (SWITCH.test(flag) && /^(0|no|off|none)$/i.test(value));
}
