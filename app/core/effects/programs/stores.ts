/** Clients of stores that take commands on their input, or list all that they hold for another program to act on. */
import { STAR, UNKNOWN, isKnown, shown } from "../marks.ts";
import type { Handler } from "./invocation.ts";

/** A script that is piped in ends up in the option `--eval`. */
const mongo: Handler = ({ stdin, run }) => {
  if (stdin !== "") run.options["--eval"] = [...(run.options["--eval"] ?? []), shown(stdin)];
  return UNKNOWN;
};

/** Each line that is piped in is a command. A list of keys stands as the pattern that they match. */
const redis: Handler = (call) => {
  const { operands, stdin, run } = call;
  if (call.has("--scan")) return call.values("--pattern").at(-1) ?? "*";
  if (/^keys$/i.test(operands[0] ?? "")) return operands[1] ?? UNKNOWN;
  if (operands.length > 0 || !isKnown(stdin)) return UNKNOWN;
  for (const line of stdin.split("\n").filter((each) => each.trim() !== ""))
    call.start([run.program, ...line.trim().split(/\s+/)], { stdin: "" });
  return UNKNOWN;
};

/** The ids of all containers, or of all images, stand as a wildcard. */
const containerIds: Handler = (call) =>
  call.operands.length === 0 &&
  call.has("-q", "--quiet") &&
  !call.has("-f", "--filter", "-l", "--latest", "-n", "--last")
    ? STAR
    : UNKNOWN;

export const STORE_HANDLERS: Record<string, Handler> = {
  mongosh: mongo,
  mongo,
  "redis-cli": redis,
  "valkey-cli": redis,
  "docker ps": containerIds,
  "docker container ls": containerIds,
  "docker images": containerIds,
  "podman ps": containerIds,
};
