/** Regenerates `schemas/` from the zod schemas. A test fails when the two drift apart. */
import { mkdirSync, writeFileSync } from "node:fs";
import { renderJsonSchemas } from "../app/core/records/json-schema.ts";
import { renderTrialSchemas } from "../app/trials/json-schema.ts";

const folder = new URL("../schemas/", import.meta.url);
mkdirSync(folder, { recursive: true });
for (const [name, text] of [...renderJsonSchemas(), ...renderTrialSchemas()])
  writeFileSync(new URL(name, folder), text);
