/** The standard file of an Agent Skill. */
export const SKILL_FILE = "SKILL.md";

/** Where one of a skill's files is, from the repository's root. */
export function pathIn(skill: { path: string }, inner: string): string {
  return `${skill.path.slice(0, skill.path.lastIndexOf("/"))}/${inner}`;
}
