import type { Engines } from "./policy-set.ts";
import { countMatches, search } from "./regex-engine.ts";
import { parseJsonc, validate } from "./schema-engine.ts";
import { readSql } from "./sql-engine.ts";
import { parseYamlDocuments } from "./yaml-engine.ts";

/** Each is named only inside a function, so that the hook loads its library only when a rule needs it. */
export const ENGINES: Engines = {
  search: (...given) => search(...given),
  count: (...given) => countMatches(...given),
  validate: (...given) => validate(...given),
  parseYaml: (...given) => parseYamlDocuments(...given),
  parseJsonc: (...given) => parseJsonc(...given),
  readSql: (...given) => readSql(...given),
};
