/** A small process that outlives thymus, so that even SIGKILL leaves no agent spending money and no folder behind. */
import { spawn } from "node:child_process";

/** Its input ends when thymus does. Each line names the process group under way, or none. */
const SCRIPT = `
while read -r line; do group=$line; done
if [ -n "$group" ] && kill -s TERM -- "-$group"; then
  sleep 2
  kill -s KILL -- "-$group"
fi
chmod -R u+rwX "$1"
rm -rf "$1"
`;

export interface Warden {
  /** The process group to end, from now on. */
  watch(group: number | undefined): void;
  dismiss(): void;
}

export function startWarden(folder: string, env: NodeJS.ProcessEnv): Warden {
  const child = spawn("sh", ["-c", SCRIPT, "thymus-warden", folder], {
    cwd: "/",
    env: { PATH: env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // It is only a second line: a run cleans up after itself without it.
  for (const emitter of [child, child.stdin]) emitter.on("error", () => undefined);
  return {
    watch: (group) => void child.stdin.write(`${group ?? ""}\n`),
    dismiss: () => void child.kill("SIGKILL"),
  };
}
