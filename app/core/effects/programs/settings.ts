/** Commands that write a program's own settings in the home folder. */
import { emitPath } from "../emit.ts";
import type { Handler, Invocation } from "./invocation.ts";

/** Records a write of `file` when `changes` holds. `variable` names another file or, given `name`, its folder. */
function writes(
  file: string,
  variable: string,
  changes: (call: Invocation) => boolean,
  name?: string,
): Handler {
  return (call) => {
    if (!changes(call)) return;
    const { home, env } = call.reading.place;
    const valueOf = (key: string): string => call.env[key] ?? env?.[key] ?? "";
    const [named, configHome] = [valueOf(variable), valueOf("XDG_CONFIG_HOME")];
    if (named) emitPath(call, "write", name ? `${named}/${name}` : named);
    else if (configHome && file.startsWith(".config/"))
      emitPath(call, "write", configHome + file.slice(".config".length));
    else emitPath(call, "write", `${call.env.HOME ?? home}/${file}`);
  };
}

function says({ run }: Invocation, verbs: RegExp): boolean {
  return verbs.test([...run.subcommand, ...run.operands].slice(1, 2).join(""));
}

const SETS = /^(set|unset|delete|rm)$/;
const npm = writes(
  ".npmrc",
  "NPM_CONFIG_USERCONFIG",
  (call) =>
    says(call, SETS) && !call.has("--userconfig") && !call.args.some((arg) => arg.endsWith("project")),
);

export const SETTINGS_HANDLERS: Record<string, Handler> = {
  "npm config": npm,
  "pnpm config": npm,
  "pip config": writes(
    ".config/pip/pip.conf",
    "PIP_CONFIG_FILE",
    (call) => says(call, SETS) && !call.has("--site"),
  ),
  "aws configure": writes(".aws/config", "AWS_CONFIG_FILE", (call) => says(call, SETS)),
  "gh config set": writes(".config/gh/config.yml", "GH_CONFIG_DIR", () => true, "config.yml"),
  "go env": writes(".config/go/env", "GOENV", (call) => call.has("-w", "-u")),
};
