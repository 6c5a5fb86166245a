import type { Engines } from "./policy-set.ts";
import { count, search } from "./regex-engine.ts";
import { parseJsonc, validate } from "./schema-engine.ts";
import { readSql } from "./sql-engine.ts";
import { parseYaml } from "./yaml-engine.ts";

/** Loaded up front. The hook passes its own, which load each of these files on first use. */
export const ENGINES: Engines = { search, count, validate, parseYaml, parseJsonc, readSql };
