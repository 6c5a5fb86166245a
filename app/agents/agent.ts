import type { JsonObject } from "../core/base/json.ts";
import type { Format } from "../core/traces/source.ts";
import type { Moment, Wiring } from "./hook-event.ts";

/** Well above the hook's own deadline: most agents let a call run when its hook times out. */
export const TIMEOUT_SECONDS = 30;

/** Makes entries as Claude Code and Codex read them, where a hook that fails before a call stops it. */
export function blockingEntry(everyTool: string): Agent["entry"] {
  return (command, moment) => ({
    ...(moment.endsWith("-tool") && { matcher: everyTool }),
    hooks: [
      {
        type: "command",
        command,
        timeout: TIMEOUT_SECONDS,
        ...(moment === "before-tool" && { onFailure: "block" }),
      },
    ],
  });
}

/** What thymus knows of an agent outside the hook, which needs only its `Dialect`. */
export interface Agent {
  title: string;
  /** The name of its executable. */
  program: string;
  /** Is set in the shells that it starts. */
  shellVariable: string;
  /** Where thymus delivers its skills, from a checkout's root. It may read other agents' folders too. */
  skillFolder: string;
  /** From a checkout's root. */
  instructionFiles: string[];
  /** Their `folder` is from the agent's own, and `session` matches the path of a session's file from there. */
  transcripts: { format: Format; folder: string; session: RegExp };
  /** Its folder of user-level settings. */
  folder: (home: string, env: Readonly<Record<string, string | undefined>>) => string;
  /** From `folder`. */
  userFile: string;
  /** From the repository's root. */
  projectFile: string;
  /** More files that can hold `switches`, strongest first: from the root, and from `folder`. thymus writes none. */
  switchFiles?: { project: string[]; user?: string[] };
  /** An administrator's files on Linux and macOS, strongest first. One that ends in a slash is a folder of them. */
  managedFiles: string[];
  /** The one among them that `install --managed` writes. */
  managedFile: { linux: string; macos: string };
  /** An administrator's file of defaults, which every other file overrules. */
  defaultsFiles?: string[];
  /** Top-level keys that the file must have. */
  required?: JsonObject;
  /** Every agent keeps its hooks in lists under `hooks.<event>`. */
  events: Record<string, Moment>;
  entry(command: string, moment: Moment): JsonObject;
  switches: Switch[];
  /** Gives the keys that lead to the setting which, when false, turns off the before-tool entry at one position of a file. */
  entrySwitch?(hooks: { path: string; position: number[] }): string[];
  /** For an agent that skips hooks until a person trusts them. */
  trust?: {
    levels: Wiring["level"][];
    /** Where it records trust, from `folder`. */
    file: string;
    isRecorded(text: string, hooks: { root: string; path: string; position: number[] }): boolean;
    how: string;
    /** An approval covers one entry as it was, and lapses when that changes. */
    perEntry?: true;
  };
  /** Names the folder where the session began, for an agent that runs hooks outside it. */
  projectVariable?: string;
  /** A hook that prints no JSON blocks the call. */
  needsReply?: true;
  /** It keeps a hook's standard error from the model. */
  hidesStandardError?: true;
  preset: Preset | undefined;
  answering?: Answering;
}

/** A setting by which an agent skips thymus's hooks, or the skills that it delivers. */
export interface Switch {
  /** With dots between nested keys. */
  key: string;
  stops: "hooks" | "skills";
  when: boolean;
  /** It also does so as a list that holds this. */
  orLists?: string;
  /** It counts only in an administrator's file, and leaves that administrator's own hooks running. */
  managedOnly?: true;
  /** In anyone else's file, it leaves an administrator's hooks running. */
  sparesManaged?: true;
}

/** How to run an agent once, with no person present, so that it prints its last reply alone. */
interface Preset {
  args: string[];
  /** Lets it use its tools, and run hooks, without asking. */
  unattended: string[];
  /** Safe for a prompt that begins with a dash. */
  prompt(text: string): string[];
  env: Record<string, string>;
  /** What it needs in an empty home, by path. */
  homeFiles?(workspace: string): Record<string, object>;
}

/** How to have an agent answer a brief on standard input, under its user's login and with as few tools as it allows. */
interface Answering {
  args: string[];
  env?: Record<string, string>;
  /** What it needs in its otherwise empty working folder, by name. */
  files?: Record<string, string>;
}
