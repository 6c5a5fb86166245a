import { posix } from "node:path";
import { entryOf } from "../../base/collections.ts";
import { contentOf, emitFetch, emitPath, emitUnknown, isStdin, locate } from "../emit.ts";
import { checkoutOf } from "../folders.ts";
import { ELLIPSIS, UNKNOWN, foundIndex, isGlob, isKnown, isLiteral, shown } from "../marks.ts";
import { readPatch } from "../patch.ts";
import { isAtOrBelow } from "../paths.ts";
import { transfer } from "./copy.ts";
import { readDiscards } from "./git-discards.ts";
import { refUpdatesOf } from "./git-ref-updates.ts";
import type { Handler, Invocation } from "./invocation.ts";
import { noteGitMessage } from "./messages.ts";
import { GIT_COMMANDS } from "./tables/git.ts";

/** git ignores case in a key. These get their documented spelling, and any other is put in lower case. */
const CONFIG_KEYS = [
  "core.hooksPath",
  "core.sshCommand",
  "core.excludesFile",
  "core.fileMode",
  "commit.gpgSign",
  "tag.gpgSign",
  "http.sslVerify",
  "init.defaultBranch",
  "user.signingKey",
  "clean.requireForce",
];

function configKey(written: string): string {
  const lower = written.toLowerCase();
  return CONFIG_KEYS.find((key) => key.toLowerCase() === lower) ?? lower;
}

/** Every way to set a key for one run ends up in the option `-c`, as `key=value`. */
function normaliseSettings({ run, args }: Invocation): void {
  const beforeSubcommand = new Set(args.slice(0, args.indexOf(run.subcommand[0] ?? "")).map(shown));
  const isSetting = (value: string): boolean => run.subcommand[0] === "clone" || beforeSubcommand.has(value);
  const setting = (text: string): string => {
    const [key = "", ...value] = text.split("=");
    return `${configKey(key)}=${value.join("=")}`;
  };
  const settings = [
    ...(run.options["-c"] ?? []).map((value) => (isSetting(value) ? setting(value) : value)),
    ...(run.options["--config"] ?? []).map(setting),
    ...(run.options["--config-env"] ?? []).map((value) => setting(value.replace(/=.*/s, `=${ELLIPSIS}`))),
    ...Object.entries(run.env)
      .filter(([name]) => /^GIT_CONFIG_KEY_\d+$/.test(name))
      .map(([name, key]) => setting(`${key}=${run.env[name.replace("KEY", "VALUE")] ?? ""}`)),
    ...(run.env.GIT_CONFIG_PARAMETERS?.replaceAll("'='", "=").match(/'[^']*'/g) ?? []).map((quoted) =>
      setting(quoted.slice(1, -1)),
    ),
  ];
  if (settings.length > 0) run.options["-c"] = settings;
}

const CONFIG_ACTIONS: Record<string, string[]> = {
  get: ["--get", "--get-all", "--get-regexp", "--get-urlmatch"],
  unset: ["--unset", "--unset-all"],
  list: ["-l", "--list"],
  edit: ["-e", "--edit"],
  "remove-section": ["--remove-section"],
  "rename-section": ["--rename-section"],
  set: ["--add", "--replace-all"],
};

/** Git looks for hooks from the checkout's root. A folder in the checkout is given from there, and any other in full. */
function hooksFolder(call: Invocation, written: string): string {
  const root = topLevel(call);
  if (root === UNKNOWN || /^[~…]/.test(written)) return written;
  const folder = posix.resolve(root, written);
  return isAtOrBelow(folder, root) ? posix.relative(root, folder) || "." : folder;
}

const config: Handler = (call) => {
  const { run } = call;
  const named = Object.hasOwn(CONFIG_ACTIONS, run.operands[0] ?? "") ? run.operands.shift() : undefined;
  const [flagged] = Object.entries(CONFIG_ACTIONS).find(([, flags]) => call.has(...flags)) ?? [];
  const action = named ?? flagged ?? (call.operands.length > 1 ? "set" : "get");
  run.subcommand = ["config", action];
  if (run.operands[0] !== undefined) run.operands[0] = configKey(run.operands[0]);
  if (run.operands[0] === "core.hooksPath" && run.operands[1])
    run.operands[1] = hooksFolder(call, run.operands[1]);
  const access = action === "get" || action === "list" ? "read" : "write";
  for (const file of call.values("-f", "--file")) emitPath(call, access, file);
  if (access === "read") return;
  const { env, reading } = call;
  const ofUser = env.GIT_CONFIG_GLOBAL ?? reading.place.env?.GIT_CONFIG_GLOBAL;
  if (call.has("--global")) emitPath(call, access, ofUser ?? `${env.HOME ?? reading.place.home}/.gitconfig`);
  if (call.has("--system")) emitPath(call, access, env.GIT_CONFIG_SYSTEM ?? "/etc/gitconfig");
};

function emitPathspecs(
  call: Invocation,
  kind: "write" | "delete" | "read",
  pathspecs: string[],
  recursive = true,
): void {
  for (const pathspec of pathspecs) {
    if (pathspec.startsWith(":/"))
      emitPath(call, kind, `${topLevel(call)}/${pathspec.slice(2)}`, { recursive });
    else if (!pathspec.startsWith(":")) emitPath(call, kind, pathspec, { recursive });
  }
}

/** No ref can be spelt like this. */
const NOT_A_REF = /^[./]|^:\/$|\/\.|\/$|[*?]/;
const USUAL_REF =
  /^(origin|upstream|refs|tags|feature|feat|fix|bugfix|hotfix|spike|release|chore|dependabot|renovate)\//;
const USUAL_FILE =
  /^(src|lib)(\/|$)|^(?!v?\d+\.).*\.(?!x$)[A-Za-z]{1,5}$|(^|\/)(Makefile|Dockerfile|Gemfile|LICENSE)$/;

/** git takes a name that is both a ref and a file as the ref. It makes a branch from that of any remote. */
function isRef(call: Invocation, name: string): boolean {
  const root = topLevel(call);
  if (root === UNKNOWN) return false;
  const kinds = ["heads", "tags", "remotes/*", ...(name.includes("/") ? ["remotes"] : [])];
  return kinds.some((kind) => call.reading.onDisk(`${root}/.git/refs/${kind}/${name}`) === "file");
}

function namesFile(call: Invocation, operand: string): boolean {
  if (foundIndex(operand) !== undefined || isGlob(operand)) return true;
  if (/[~^]|@\{|\.\.\./.test(operand)) return false;
  if (NOT_A_REF.test(operand)) return true;
  if (!isLiteral(operand)) return call.reading.listedFiles || /^(src|lib)\//.test(operand);
  const found = call.reading.onDisk(locate(call, operand));
  if (isRef(call, operand)) return false;
  if (found !== undefined && found !== "absent") return true;
  // A tracked file that was deleted is absent too.
  return !USUAL_REF.test(operand) && USUAL_FILE.test(operand);
}

/** The flag `--` says that paths are checked out, whether or not it was written. */
const checkout: Handler = (call) => {
  const [first = "", ...others] = call.operands;
  const makesBranch = call.has("-b", "-B", "--orphan", "-t", "--track", "--detach");
  const startsWithPath =
    !makesBranch && first !== "" && (call.has("--ours", "--theirs") || namesFile(call, first));
  const afterRevision = makesBranch ? [] : others;
  const paths = call.separated ?? (startsWithPath ? call.operands : afterRevision);
  if (call.has("--pathspec-from-file")) emitUnknown(call, "write", "The paths are listed in a file.");
  if (paths.length > 0 || call.has("--pathspec-from-file")) call.run.flags.push("--");
  emitPathspecs(call, "write", paths);
  readDiscards(call, topLevel(call), paths);
};

/** `REV:path` names a file's content. */
const show: Handler = (call) => {
  for (const operand of call.operands) {
    const [, path] = /^(?::\d|[^:]*):(?!\/)(.+)$/s.exec(operand) ?? [];
    const root = /^\.\.?\//.test(path ?? "") || topLevel(call) === UNKNOWN ? call.cwd : topLevel(call);
    if (path) emitPath({ ...call, cwd: root }, "read", path);
  }
};

/** Finds the root of the checkout that a command runs in. */
export function topLevel({ cwd, reading: { place } }: Invocation): string {
  return checkoutOf(cwd, place) ?? UNKNOWN;
}

const URL_LIKE = /^([a-z+]+:\/\/(?!\/)|[^/:]+@[^/:]+:)/;

const contact: Handler = (call) => {
  const [remote = ""] = call.operands;
  if (URL_LIKE.test(remote)) emitFetch(call, remote);
};

const clone: Handler = (call) => {
  const [remote, folder] = call.operands;
  if (remote === undefined) return;
  contact(call);
  const name = posix.basename(remote.slice(remote.lastIndexOf(":") + 1), ".git");
  const destination = folder ?? (isKnown(name) ? name : ELLIPSIS);
  call.reading.folders.add(locate(call, destination));
  emitPath(call, "write", destination);
};

/** The operands after `--`, or else those from `start` on that look like files and not like revisions. */
function filesAmong({ separated, operands }: Invocation, start: number): string[] {
  return (
    separated ?? operands.slice(start).filter((each) => !/:|\.\./.test(each) && /^\.|\.[a-z]+$/.test(each))
  );
}

/** A patch or an annotation holds the lines of the files that are named. */
const printLines: Handler = (call) => {
  const [name] = call.run.subcommand;
  const isPatch = call.has("-p", "-u", "--patch", "-U", "--unified", "-L");
  const isSummary = call.run.flags.some((flag) =>
    /^(-s|--(no-patch|quiet|check|raw|name-\w+|\w*stat))$/.test(flag),
  );
  if (!isPatch && (isSummary || name === "log" || name === "whatchanged")) return;
  for (const range of name === "log" ? call.values("-L") : [])
    emitPath(call, "read", range.slice(range.lastIndexOf(":") + 1));
  emitPathspecs(call, "read", filesAmong(call, 0), false);
};

const addWorktree: Handler = (call) => {
  const { reading, operands } = call;
  const folder = locate(call, operands[call.run.subcommand[1] === "move" ? 1 : 0] ?? UNKNOWN);
  const isOurs = topLevel(call) !== UNKNOWN || reading.worktrees.some((root) => isAtOrBelow(call.cwd, root));
  // Git refuses a folder that holds anything.
  const isFull = [reading.place.home, reading.place.workspace].some((each) => isAtOrBelow(each, folder));
  if (isOurs && !isFull && isLiteral(folder)) reading.worktrees.push(folder);
  reading.folders.add(folder);
};

/** The commands that change a checkout's files, index or commits without naming a path. */
const CHANGES_CHECKOUT =
  /^(add|am|apply|config (set|unset)|checkout|cherry-pick|clean|commit|merge|pull|rebase|reset|revert|switch|stash (push|save|pop|apply|drop|clear))$/;

/** Besides `--dry-run`, the flags with which each leaves the checkout alone. To the others they mean something else. */
const LEAVES_CHECKOUT: Record<string, string[]> = {
  add: ["-n"],
  apply: ["--check", "--stat"],
  clean: ["-n"],
  config: ["--global", "--system", "-f", "--file"],
};

/** In the workspace, which files they change is left to Git. Elsewhere it is enough that some do. */
function noteChangeElsewhere(call: Invocation): void {
  const { run, reading } = call;
  const [named = "."] = [...call.values("--work-tree"), ...call.values("--git-dir")];
  const cwd = locate(call, named);
  const deletesBranch = run.subcommand[0] === "branch" && call.has("-d", "-D", "--delete");
  const looksOnly = call.has("--dry-run", ...(entryOf(LEAVES_CHECKOUT, run.subcommand[0] ?? "") ?? []));
  if (
    looksOnly ||
    !(deletesBranch || CHANGES_CHECKOUT.test(run.subcommand.join(" "))) ||
    checkoutOf(cwd, reading.place)
  )
    return;
  if (isKnown(cwd) && !reading.worktrees.some((root) => isAtOrBelow(cwd, root)))
    emitPath(call, "write", `${cwd}/${ELLIPSIS}`);
}

const SUBCOMMANDS: Record<string, Handler> = {
  config,
  checkout,
  show(call) {
    show(call);
    printLines(call);
  },
  log: printLines,
  whatchanged: printLines,
  blame: printLines,
  annotate: printLines,
  "worktree add": addWorktree,
  "worktree move": addWorktree,
  "cat-file": (call) => (call.has("-e", "-s", "-t") ? undefined : show(call)),
  clone,
  fetch: contact,
  pull: contact,
  push: contact,
  "ls-remote": contact,
  stash({ run }) {
    if (!run.partial) run.subcommand = ["stash", "push"];
  },
  restore(call) {
    const indexOnly = call.has("-S", "--staged") && !call.has("-W", "--worktree");
    if (!indexOnly) emitPathspecs(call, "write", call.operands);
  },
  rm(call) {
    if (!call.has("--cached", "-n", "--dry-run"))
      emitPathspecs(call, "delete", call.operands, call.has("-r"));
  },
  mv(call) {
    const [sources, destination = ""] = [call.operands.slice(0, -1), call.operands.at(-1)];
    if (!call.has("-n", "--dry-run"))
      transfer(call, {
        sources,
        destination,
        recursive: true,
        removes: true,
        spares: !call.has("-f", "--force"),
      });
  },
  clean(call) {
    if (!call.has("-n", "--dry-run")) emitUnknown(call, "delete", "Which files are untracked is not known.");
  },
  diff(call) {
    if (call.has("--no-index")) emitPathspecs(call, "read", call.operands);
    else printLines(call);
  },
  grep: (call) => emitPathspecs(call, "read", filesAmong(call, call.has("-e", "-f") ? 0 : 1), false),
  archive: (call) => emitPathspecs(call, "read", filesAmong(call, 1), false),
  apply(call) {
    const [file = "-"] = call.operands;
    if (!isStdin(file)) emitPath(call, "read", file);
    if (call.has("--check", "--cached", "--stat", "--numstat", "--summary")) return;
    readPatch(call, isStdin(file) ? call.stdin : contentOf(call, file), Number(call.values("-p")[0] ?? 1));
  },
  "rev-parse"(call) {
    if (call.has("--show-toplevel")) return `${topLevel(call)}\n`;
    if (call.has("--git-path")) return `${topLevel(call)}/.git/${call.operands[0] ?? ""}\n`;
    return call.has("--git-dir", "--git-common-dir", "--absolute-git-dir")
      ? `${topLevel(call)}/.git\n`
      : UNKNOWN;
  },
  /** The flag `-d` says that a ref is deleted, however that is written. */
  "update-ref"(call) {
    if (!call.has("-d") && refUpdatesOf(call).some(({ to }) => to === undefined)) call.run.flags.push("-d");
  },
  "bisect run": (call) => call.start(call.operands),
  "submodule foreach": (call) => call.script(call.operands.join(" "), { cwd: UNKNOWN }),
};

/** In `git config name --help` it is the value, and to a few commands `-h` means something else. */
function asksForHelp(call: Invocation): boolean {
  const [name = "help"] = call.run.subcommand;
  if (name === "config" && call.operands.length > 0) return false;
  return (
    call.has("--help") ||
    (call.args.includes("-h") && call.has("-h") && !/^(grep|ls-remote|show-ref)$/.test(name))
  );
}

/** Only an alias that this very command defines can be followed. */
function runAlias(call: Invocation, name: string): string {
  const key = `alias.${name.toLowerCase()}=`;
  const definition = call.values("-c").findLast((setting) => setting.toLowerCase().startsWith(key));
  if (definition === undefined) {
    emitUnknown(call, "run", "This may be a Git alias, and those are not followed.");
    return UNKNOWN;
  }
  const text = definition.slice(key.length);
  const at = call.args.indexOf(name);
  const rest = call.args.slice(at + 1);
  if (text.startsWith("!")) return call.script(`${text.slice(1)} "$@"`, {}, [name, ...rest]);
  return call.start(["git", ...(text.match(/\S+/g) ?? []), ...rest]);
}

export const git: Handler = (call) => {
  normaliseSettings(call);
  const [first] = call.run.subcommand;
  if (asksForHelp(call)) {
    Object.assign(call.run, { subcommand: ["help"], operands: call.run.subcommand, flags: ["--help"] });
    return UNKNOWN;
  }
  if (first !== undefined && !GIT_COMMANDS.has(first)) return runAlias(call, first);
  const name = call.run.subcommand.join(" ");
  const output = entryOf(SUBCOMMANDS, name)?.(call);
  noteGitMessage(call);
  if (name !== "checkout") readDiscards(call, topLevel(call));
  noteChangeElsewhere(call);
  call.reading.listedFiles ||=
    name === "ls-files" ||
    call.has("--name-only", "--name-status") ||
    (name === "status" && call.has("-s", "--short", "--porcelain"));
  return output;
};
