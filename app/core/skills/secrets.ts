import { type Diagnostic, error } from "../base/diagnostics.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { findSecrets, type Secret } from "../redaction/secrets.ts";
import { locationOf, textsOf } from "./content.ts";

const MOST_PER_FILE = 5;

/** Finds secrets, but not examples: a skill is documentation, where `API_KEY=abc123` shows how to pass a key. */
export function secretsInSkill(text: string): Secret[] {
  return findSecrets(text).filter(
    ({ start, end }) => !/^[a-z_-]{0,12}123(45?6?)?\W?$/i.test(text.slice(start, end)),
  );
}

/** Checks a skill on its way in for secrets. Once it is in the tree, the gate looks for them in every record. */
export function checkSecrets(skill: SkillControl): Diagnostic[] {
  return textsOf(skill).flatMap(({ path, text }) =>
    secretsInSkill(text)
      .slice(0, MOST_PER_FILE)
      .map(({ kind, start }) => {
        const message = `This looks like a secret (${kind}).`;
        return error(locationOf(path, text, start), "secret", message, "Put a placeholder in its place.");
      }),
  );
}
