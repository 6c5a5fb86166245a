import { emitUnknown } from "../emit.ts";
import { UNKNOWN, isLiteral } from "../marks.ts";
import type { Handler, Invocation } from "./invocation.ts";

/** Runs a command that may begin with `NAME=value` words. */
function startWith(call: Invocation, words: string[], inherited: Record<string, string>): string {
  const first = words.findIndex((word) => !/^[A-Za-z_]\w*=/.test(word));
  if (first === -1) return UNKNOWN;
  const assigned = words.slice(0, first).map((word) => {
    const equals = word.indexOf("=");
    return [word.slice(0, equals), word.slice(equals + 1)] as const;
  });
  return call.start(words.slice(first), { env: { ...inherited, ...Object.fromEntries(assigned) } });
}

const env: Handler = (call) => {
  const clears = call.has("-i", "--ignore-environment") || call.operands[0] === "-";
  const unset = new Set(call.values("-u", "--unset"));
  const kept = Object.entries(clears ? {} : call.env).filter(([name]) => !unset.has(name));
  const split = call.values("-S", "--split-string").flatMap((text) => text.match(/\S+/g) ?? []);
  const operands = call.operands.slice(call.operands[0] === "-" ? 1 : 0);
  // As in `env $(cat .env) make`, where what is unknown sets variables.
  const { flow } = call.reading;
  const loads = operands[0] === UNKNOWN && /^\w/.test(operands[1] ?? "");
  if (loads) {
    flow.load(flow.now.words);
    emitUnknown(call, "run", "The program is only known at run time.");
  }
  return startWith(call, [...split, ...operands.slice(loads ? 1 : 0)], Object.fromEntries(kept));
};

const assignThenRun: Handler = (call) => startWith(call, call.operands, call.env);

const flock: Handler = (call) => {
  const [, first, ...rest] = call.operands;
  if (first === undefined) return undefined;
  return first === "-c" ? call.script(rest[0] ?? "") : call.start([first, ...rest]);
};

/** `npx prisma@5` and `uvx ruff==0.4` run the package's program. */
const runPackage: Handler = (call) => {
  const [name, ...args] = call.operands;
  if (name === undefined) return undefined;
  return call.start([name.startsWith(".") ? name : name.replace(/(?<=.)(@|==)[^/@=]*$/, ""), ...args]);
};

const uvRun: Handler = (call) => {
  const [first = ""] = call.operands;
  if (first === "-" || first.endsWith(".py") || /^https?:\/\/(?!.*\.(whl|gz|zip)$)/.test(first))
    return call.start(["python", ...call.operands]);
  return call.has("-m", "--module") ? call.start(["python", "-m", ...call.operands]) : runPackage(call);
};

/** The subcommands of pnpm, yarn and bun. Any other word names a script or an installed program. */
const OWN_WORDS = new Set(
  `add audit bin cache config create dedupe dlx env exec fetch global help import info init install licenses link list
  login logout ls node npm outdated pack patch pm prune publish rebuild remove root run set setup store unlink unpublish up
  update upgrade version view why workspace workspaces x`.split(/\s+/),
);
const ALSO_OWN: Record<string, string[]> = { pnpm: ["deploy"], bun: ["build", "test"] };
const USUAL_SCRIPTS = /^(build|check|clean|deploy|dev|format|lint|start|test|typecheck)$|:/;

/** Tells whether pnpm, yarn or bun takes a word as it would after `run`. */
export function isScriptName(program: string, word: string): boolean {
  return !OWN_WORDS.has(word) && !ALSO_OWN[program]?.includes(word);
}

const runInstalled: Handler = (call) => {
  const [word] = call.run.subcommand;
  if (word === undefined || USUAL_SCRIPTS.test(word) || !isLiteral(word)) return undefined;
  if (OWN_WORDS.has(word) && word !== "npm") return undefined;
  return call.start(call.args.slice(call.args.indexOf(word)));
};

/** By program, or by `program subcommand`. */
export const WRAPPER_HANDLERS: Record<string, Handler> = {
  env,
  sudo(call) {
    const opensShell = call.operands.length === 0 && call.has("-s", "--shell", "-i", "--login");
    return opensShell ? call.start(["sh"]) : assignThenRun(call);
  },
  command(call) {
    if (call.has("-v")) return `${UNKNOWN}/${call.operands[0] ?? ""}\n`;
    return call.has("-V") ? UNKNOWN : call.start(call.operands);
  },
  "cross-env": assignThenRun,
  flock,
  watch: (call) => call.script(call.operands.join(" ")),
  npx: runPackage,
  pnpx: runPackage,
  bunx: runPackage,
  uvx: runPackage,
  "npm exec": runPackage,
  "pnpm exec": runPackage,
  "yarn exec": runPackage,
  "yarn run": (call) => call.start(call.args.slice(call.args.indexOf("run") + 1)),
  "pnpm dlx": runPackage,
  "yarn dlx": runPackage,
  "bun x": runPackage,
  "pipx run": (call) => (call.operands[0]?.endsWith(".py") ? uvRun(call) : runPackage(call)),
  "uv tool run": runPackage,
  "uv run": uvRun,
  pnpm: runInstalled,
  yarn: runInstalled,
};
