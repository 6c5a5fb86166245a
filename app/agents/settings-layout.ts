import type { JsonObject } from "../core/base/json.ts";
import type { Moment, Wiring } from "./hook-event.ts";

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
  /** One more file, from the root, that thymus never writes but that can turn hooks off. */
  localFile?: string;
  /** Top-level keys that the file must have. */
  required?: JsonObject;
  events: Record<string, Moment>;
  entry(command: string, moment: Moment): JsonObject;
  /** Why these settings keep every hook from running, if they do. */
  disabledBy?(settings: JsonObject): string | undefined;
  /** For an agent that skips hooks until a person trusts them. */
  trust?: {
    levels: Wiring["level"][];
    /** Where it records trust, from `folder`. */
    file: string;
    isRecorded(text: string, hooks: { root: string; path: string; position: number[] }): boolean;
    how: string;
  };
}
