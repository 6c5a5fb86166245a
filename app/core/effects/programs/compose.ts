/** Docker Compose, which loads dotenv files by itself. */
import { posix } from "node:path";
import { emitPath, locate } from "../emit.ts";
import type { Handler, Invocation } from "./invocation.ts";

/** With one of these, the model is not printed with its variables filled in. */
const NO_VALUES =
  "-q --quiet --no-interpolate --hash --images --models --networks --profiles --services --variables --volumes".split(
    " ",
  );

function defaultEnvFile(call: Invocation): string[] {
  const [file = "."] = call.values("-f", "--file");
  const path = `${call.values("--project-directory").at(-1) ?? posix.dirname(file)}/.env`;
  return call.reading.onDisk(locate(call, path)) === "absent" ? [] : [path];
}

/**
 * A file that the call names is there to fill the model in. Whether the model uses the default one is only in the
 * Compose file, so that counts only when all of it is printed.
 */
const config: Handler = (call) => {
  if (call.has(...NO_VALUES)) return;
  const named = call.values("--env-file");
  const printsAll = call.has("--environment");
  for (const file of named.length === 0 && printsAll ? defaultEnvFile(call) : named)
    emitPath(call, "read", file);
  const [output] = call.values("-o", "--output");
  if (output !== undefined && !printsAll) emitPath(call, "write", output, { truncates: true });
};

export const COMPOSE_HANDLERS: Record<string, Handler> = {
  "docker compose config": config,
  "docker compose convert": config,
  "docker-compose config": config,
  "docker-compose convert": config,
};
