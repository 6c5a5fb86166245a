/** The shell command in an agent's settings. It names no Node and no release, so an upgrade leaves it as it is. */
import { shellQuote } from "../core/base/words.ts";
import { ROOT } from "../core/records/files.ts";
import { AGENTS } from "./agents.ts";
import { renderReply } from "./dialects.ts";
import { type Answer, NOT_ENROLLED, NOT_SET_UP, type Wiring } from "./hook-event.ts";

/** From the state folder. */
export const LAUNCHER = "hook/thymus-hook";

/** Set in an enrolled clone's Git config, where a bare shell can ask for it when the hook cannot start. */
export const ENROLLED_KEY = "thymus.enrolled";

const BROKEN =
  "thymus: the hook could not run, so this call is stopped. Ask the user to run thymus install in a terminal to repair it, or thymus uninstall.";

/** Committed settings serve every machine. Gemini expands variables itself and cannot read a nested default. */
const FIND_LAUNCHER = `state_home="\${XDG_STATE_HOME:-$HOME/.local/state}"; thymus_hook="\${THYMUS_HOME:-$state_home/thymus}/${LAUNCHER}"`;
const HAS_LAUNCHER = '[ -x "$thymus_hook" ]';

/** Gives a user the hook at their first session, and again once the machine's thymus is newer than it. */
const KEEP_LAUNCHER = `${HAS_LAUNCHER} && ! [ "$(command -v thymus)" -nt "$thymus_hook" ] || (cd / && thymus install --hook-only) </dev/null >/dev/null 2>&1`;

const NOT_INSTALLED =
  "thymus could not be started, so no policy is enforced. Run thymus install --hook-only to see why, and tell your administrator.";

/** Reads the owners back from the text of managed settings. */
export function ownersIn(text: string): string[] {
  return /\(set -- \S+ session-start managed ([^;]+);/.exec(text)?.[1]?.split(" ") ?? [];
}

export function hookCommand(wiring: Wiring, stateFolder: string): string {
  const { agent, moment, level } = wiring;
  const isUsers = level === "user";
  // Only a session's start enrols, so no call pays for trust.
  const owners = moment === "session-start" ? (wiring.owners ?? []) : [];
  const words = [agent, moment, ...(isUsers ? [] : [level]), ...owners];
  const find = [FIND_LAUNCHER, ...(owners.length > 0 ? [KEEP_LAUNCHER] : []), HAS_LAUNCHER];
  const launcher = isUsers ? shellQuote(`${stateFolder}/${LAUNCHER}`) : '"$thymus_hook"';
  // Read by the shell that is running already, since starting another costs every call a millisecond or more.
  const read = `set -- ${words.join(" ")}; . ${launcher}`;
  const isGuard = moment === "before-tool";
  // A whole launcher ends the shell. An empty one would end with success, which every agent takes for a pass.
  const launch = isGuard ? `${read}; false` : read;
  const checks = [...(isUsers ? [] : [find.join("; ")]), ...(isGuard ? [`[ -s ${launcher} ]`] : [])];
  // Shared settings may meet the launcher of release 0.1, which becomes Node and so needs a subshell.
  if (!isUsers || !(isGuard || moment === "after-tool"))
    return `${[...checks, `(${launch})`].join(" && ")} || ${onFailure(wiring)}`;
  // A tool call is spared even that. Only a trap outlasts the launcher's exit, or its syntax error.
  const trap = isGuard
    ? `thymus_failed() ${onFailure(wiring)}; trap '[ $? = 0 ] || thymus_failed' EXIT`
    : "trap 'exit 0' EXIT";
  return `${trap}; ${[...checks, `{ ${launch}; }`].join(" && ")}`;
}

function onFailure(wiring: Wiring): string {
  const print = (answer: Answer): string => `echo ${shellQuote(renderReply(answer, wiring).trim())}`;
  if (wiring.moment === "session-start" && wiring.level === "project") return print({ notice: NOT_SET_UP });
  if (wiring.moment === "session-start" && wiring.level === "managed") {
    if (wiring.owners?.length) return print({ notice: NOT_INSTALLED });
    return `[ ! -d ${ROOT} ] || ${print({ notice: NOT_ENROLLED })}`;
  }
  // At a finish, a failing hook means "keep going", for ever.
  if (wiring.moment !== "before-tool") return "true";
  const { projectVariable, needsReply, hidesStandardError } = AGENTS[wiring.agent];
  const git = projectVariable ? `git -C "\${${projectVariable}:-.}"` : "git";
  const pass = `${needsReply ? "echo {} && " : ""}exit 0`;
  const steps = [
    // These entries also run for a user who has neither thymus nor Git.
    ...(wiring.level === "managed"
      ? [`[ -e "$thymus_hook" ] || command -v git >/dev/null || { ${pass}; }`]
      : []),
    `${git} config ${ENROLLED_KEY} >/dev/null 2>&1`,
    `[ $? = 1 ] && ${pass}`,
    ...(hidesStandardError ? [print({ stop: { decision: "deny", reason: BROKEN } })] : []),
    `echo ${shellQuote(BROKEN)} >&2`,
    "exit 2",
  ];
  return `{ ${steps.join("; ")}; }`;
}
