/** Something that an agent would load, and that thymus did not put there. */
export interface Undelivered {
  kind: "skill" | "hook" | "server" | "plugin";
  /** A hook has none, so this is its event and the start of its command. */
  name: string;
  /** The skill's folder, or the file that declares it. A project's is from the checkout's root. */
  path: string;
  level: "project" | "user";
}

export function describeUndelivered({ kind, name, path }: Undelivered): string {
  return kind === "skill" ? `The skill in ${path}` : `The ${kind} "${name}" in ${path}`;
}
