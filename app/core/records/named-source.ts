import { asObject } from "../base/json.ts";
import { configSchema } from "./config.ts";
import { parseRecord } from "./parse-record.ts";
import { configProblemOf } from "./parse-snapshot.ts";
import type { Snapshot } from "./snapshot.ts";
import { source } from "./source.ts";

/** Returns the config's `extends`, so long as the file is YAML: a mistake elsewhere must not free a project. */
export function sourceNamedIn(snapshot: Snapshot): string | undefined {
  const { config, files } = snapshot;
  if (config.extends !== undefined) return config.extends;
  const path = configProblemOf(snapshot)?.file;
  const file = path && files.get(path);
  if (!file) return undefined;
  const { filed, raw } = parseRecord(configSchema, path, file);
  return source.safeParse(asObject(filed?.record ?? raw)?.extends).data;
}
