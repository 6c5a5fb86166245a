import { ARCHIVE_HANDLERS } from "./archives.ts";
import { CODING_AGENT_HANDLERS } from "./coding-agents.ts";
import { COMPOSE_HANDLERS } from "./compose.ts";
import { COPY_HANDLERS } from "./copy.ts";
import { DOWNLOAD_HANDLERS } from "./downloads.ts";
import { EDITOR_HANDLERS } from "./editors.ts";
import { FIND_HANDLERS } from "./find.ts";
import { gh } from "./gh.ts";
import { git } from "./git.ts";
import { INTERPRETER_HANDLERS } from "./interpreters.ts";
import type { Handler } from "./invocation.ts";
import { OUTPUT_HANDLERS } from "./output.ts";
import { RUNNER_HANDLERS } from "./runners.ts";
import { SETTINGS_HANDLERS } from "./settings.ts";
import { STORE_HANDLERS } from "./stores.ts";
import { WRAPPER_HANDLERS } from "./wrappers.ts";

type Group = Record<string, Handler>;

/** Each group is named only inside a function, so that the hook loads it only for one of its programs. */
export const HANDLER_GROUPS: (() => Group)[] = [
  (): Group => ARCHIVE_HANDLERS,
  (): Group => CODING_AGENT_HANDLERS,
  (): Group => COMPOSE_HANDLERS,
  (): Group => COPY_HANDLERS,
  (): Group => DOWNLOAD_HANDLERS,
  (): Group => EDITOR_HANDLERS,
  (): Group => FIND_HANDLERS,
  (): Group => INTERPRETER_HANDLERS,
  (): Group => OUTPUT_HANDLERS,
  (): Group => RUNNER_HANDLERS,
  (): Group => SETTINGS_HANDLERS,
  (): Group => STORE_HANDLERS,
  (): Group => WRAPPER_HANDLERS,
  (): Group => ({ git }),
  (): Group => ({ gh }),
];
