import { parseAllDocuments } from "yaml";
import { messageOf } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { overLimit } from "./over-limit.ts";

export function parseYamlDocuments(text: string): unknown[] {
  if (text.length > LIMITS.recordBytes)
    throw overLimit("the YAML file is too long to check against a schema");
  try {
    // The parser's check for repeated keys is quadratic.
    const documents = parseAllDocuments(text, {
      prettyErrors: false,
      uniqueKeys: false,
      merge: true,
      logLevel: "silent",
    });
    const values = documents.map((document): unknown => {
      if (document.errors[0]) throw document.errors[0];
      // Through JSON, which refuses the cycles that aliases can make.
      return JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: LIMITS.yamlAliases }))) as unknown;
    });
    return values.length > 0 ? values : [null];
  } catch (thrown) {
    throw new SyntaxError(messageOf(thrown), { cause: thrown });
  }
}
