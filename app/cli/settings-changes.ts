/** What `install` and `uninstall` share: show the diff, and ask before touching a person's settings. */
import { ThymusError } from "../core/base/errors.ts";
import type { SettingsChange } from "../machine/settings-files.ts";
import { renderSettingsDiff } from "../report/settings-diff.ts";
import type { Context } from "./command.ts";

const diffOf = ({ file, after }: SettingsChange): string => renderSettingsDiff(file.path, file.text, after);

/** Renders each file's diff, and then the lines that tell of other changes. */
export function renderChanges(changes: SettingsChange[], others: string[] = []): string {
  return [...changes.map(diffOf), others.join("\n")].filter(Boolean).join("\n\n");
}

export function changesJson(changes: SettingsChange[]): object[] {
  return changes.map((change) => ({
    agent: change.file.agent,
    file: change.file.path,
    changed: change.after !== change.file.text,
    diff: diffOf(change),
  }));
}

/** Asks a person to confirm changes to settings. Returns the diff if nobody was shown it. */
export async function confirmChanges(
  context: Context,
  changes: SettingsChange[],
  others: string[] = [],
): Promise<string> {
  const diff = renderChanges(changes, others);
  if (!context.interactive || diff === "") return diff;
  context.notify(diff);
  const { confirm } = await import("@clack/prompts");
  if ((await confirm({ message: "Make these changes?" })) === true) return "";
  throw new ThymusError("Nothing was changed.", "--agent chooses which agents' settings are touched.");
}
