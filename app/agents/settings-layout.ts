import type { JsonObject } from "../core/base/json.ts";
import type { Moment } from "./hook-event.ts";

/** Well above the hook's own deadline: most agents let a call run when its hook times out. */
export const TIMEOUT_SECONDS = 30;

export type Variables = Readonly<Record<string, string | undefined>>;

/** Where an agent keeps its hooks, and how it spells one. All keep them in lists under `hooks.<event>`. */
export interface SettingsLayout {
  title: string;
  /** The name of its executable. */
  program: string;
  /** Its folder of user-level settings. */
  folder(home: string, env: Variables): string;
  /** From `folder`. */
  userFile: string;
  /** From the repository's root. */
  projectFile: string;
  /** Top-level keys that the file must have. */
  required?: JsonObject;
  events: Record<string, Moment>;
  entry(command: string, moment: Moment): JsonObject;
  /** Why these settings keep every hook from running, if they do. */
  disabledBy?(settings: JsonObject): string | undefined;
  /** What a person must do before the agent runs a new hook. */
  trust?: string;
}
