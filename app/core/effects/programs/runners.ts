/** Wrappers that do not simply take a command as their operands: proxies, multiplexers and containers. */
import { locate } from "../emit.ts";
import { UNKNOWN, derivedFrom } from "../marks.ts";
import { parseArguments } from "./arguments.ts";
import { canonicalProgram, grammarOf } from "./catalog.ts";
import type { Handler, Invocation } from "./invocation.ts";
import { namesSqlClient } from "./sql-clients.ts";

/** Starts the words after the first of these arguments. */
function after(...markers: string[]): Handler {
  return (call) => {
    const at = call.args.findIndex((arg) => markers.includes(arg));
    return at === -1 ? undefined : call.start(call.args.slice(at + 1));
  };
}

const afterDashes = after("--");

/** One word is shell text, and several are a command. */
function runWords(call: Invocation, words: string[]): string {
  return words.length === 1 ? call.script(words[0] ?? "") : call.start(words);
}

const eachScript: Handler = (call) => derivedFrom(...call.operands.map((script) => call.script(script)));

/** Its own verbs read a file or run what follows. Any other word is the program that it stands in front of. */
const rtk: Handler = (call) => {
  const [verb = "", ...rest] = call.operands;
  if (/^(read|json|log|smart)$/.test(verb)) return call.start(["cat", ...rest]);
  if (/^(proxy|run|err|test|summary)$/.test(verb))
    return runWords(call, rest[0] === "-c" ? rest.slice(1) : rest);
  return call.start(call.operands);
};

const TMUX_OPTIONS = /^-[A-Za-z]*[cefFlnNpstxyLS]$/;

const tmux: Handler = (call) => {
  const commands: string[][] = [[]];
  for (const arg of call.args) {
    if (arg === ";") commands.push([]);
    else commands.at(-1)?.push(arg);
  }
  for (const words of commands) {
    const operands: string[] = [];
    let { cwd } = call;
    for (let at = 0; at < words.length; at++) {
      const word = words[at] ?? "";
      if (operands.length > 1 || !word.startsWith("-")) operands.push(word);
      else if (word === "-c") cwd = locate(call, words[++at] ?? "");
      else if (TMUX_OPTIONS.test(word) && !(word === "-l" && operands[0]?.startsWith("send"))) at++;
    }
    const [verb = "", ...rest] = operands;
    if (/^(new|neww|new-(session|window)|splitw|split-window|respawn\S*|run|run-shell)$/.test(verb)) {
      if (rest.length > 1) call.start(rest, { cwd });
      else call.script(rest[0] ?? "", { cwd });
    } else if (/^send(-keys)?$/.test(verb)) {
      const typed = rest.map((key) => (/^(Enter|C-[mj])$/.test(key) ? "\n" : key.replace(/^[CM]-.$/, "")));
      // The pane's folder is not known, and nor is what runs in it. Only text that is entered is taken for a command.
      if (typed.includes("\n")) call.script(typed.join(""), { cwd: UNKNOWN });
    }
  }
  return UNKNOWN;
};

/** On macOS the command follows the file. On Linux it is the value of `-c`, which the table reads. */
const script: Handler = (call) => {
  const [, first, ...rest] = call.operands;
  if (first === undefined) return undefined;
  return first.startsWith("-")
    ? call.script(parseArguments("su", [first, ...rest]).values[0]?.value ?? "")
    : call.start([first, ...rest]);
};

/** A container has a disk of its own. Only what lies in the workspace may be this machine's too. */
function inContainer(call: Invocation, words: string[], cwd: string): string {
  const { reading } = call;
  const set = call.values("-e", "--env", "--remote-env").map((each) => each.split(/=(.*)/s, 2));
  const env = Object.fromEntries(set.map(([name = "", value = UNKNOWN]) => [name, value]));
  reading.containers++;
  const output = call.start(words, { cwd, env });
  reading.containers--;
  return output;
}

const exec: Handler = (call) =>
  inContainer(call, call.operands.slice(call.operands[1] === "--" ? 2 : 1), UNKNOWN);
const podExec: Handler = (call) => inContainer(call, call.separated ?? call.operands.slice(1), UNKNOWN);

/** Of a command for another machine or a new container, only the clients that are given SQL count as run. */
function elsewhere(call: Invocation, words: string[]): void {
  if (words.length === 0 || !namesSqlClient([...words, call.stdin].join(" "))) return;
  const { effects } = call.reading;
  const before = effects.length;
  inContainer(call, words, UNKNOWN);
  for (const effect of effects.splice(before)) if (effect.kind === "run" && effect.sql) effects.push(effect);
}

const runImage: Handler = (call) => elsewhere(call, call.operands.slice(1));

const ssh: Handler = (call) =>
  elsewhere(call, call.operands.length > 1 ? ["sh", "-c", call.operands.slice(1).join(" ")] : ["sh"]);

export const RUNNER_HANDLERS: Record<string, Handler> = {
  rtk,
  tmux,
  script,
  repeat: (call) => call.start(call.operands.slice(1).filter((word) => word !== "{" && word !== "}")),
  "mise exec": afterDashes,
  "aws-vault exec": afterDashes,
  "nix develop": after("-c", "--command"),
  "nix shell": after("-c", "--command"),
  "lerna exec": (call) => call.script(call.operands.join(" ")),
  "yarn workspace": after("exec"),
  "yarn workspaces": after("exec"),
  watchexec: (call) => call.script(call.operands.join(" ")),
  concurrently: eachScript,
  hyperfine: eachScript,
  "docker exec": exec,
  "docker container exec": exec,
  "docker compose exec": exec,
  "docker-compose exec": exec,
  "docker compose run": exec,
  "docker-compose run": exec,
  "podman exec": exec,
  "kubectl exec": podExec,
  "oc exec": podExec,
  "docker run": runImage,
  "docker container run": runImage,
  "podman run": runImage,
  "kubectl run": (call) => elsewhere(call, call.separated ?? []),
  ssh,
  "devcontainer exec": (call) =>
    inContainer(call, call.operands, locate(call, call.values("--workspace-folder").at(-1) ?? ".")),
};

/** A program that the tables lack is a wrapper if it says `run` or `exec`, then `--` and a program that they have. */
export const unlistedRunner: Handler = (call) => {
  const { separated = [], operands, reading } = call;
  const own = operands.slice(0, operands.length - separated.length);
  const isListed = grammarOf(canonicalProgram(separated[0] ?? "", reading.vocabulary), reading.vocabulary);
  return isListed && own.some((word) => /^(run|exec|x|shell|activate)$/.test(word))
    ? call.start(separated)
    : undefined;
};
