import { messageOf } from "../base/errors.ts";
import { withoutMark, type JsonObject } from "../base/json.ts";
import { excerpt } from "../base/words.ts";
import type { Effect } from "../effects/effect.ts";
import type { Scene } from "./match.ts";
import type { Engines } from "./policy-set.ts";
import { MAYBE, NO, type Truth, YES } from "./truth.ts";

/** The files whose readers allow comments and trailing commas. In any other, such as `package.json`, they are a fault. */
const ALLOWS_COMMENTS =
  /\.(jsonc|code-workspace)$|\/(\.vscode\/[^/]+|[tj]sconfig[^/]*|\.?devcontainer|\.eslintrc|\.oxlintrc|deno|turbo|nx|typedoc|api-extractor|appsettings[^/]*)\.json$/i;

/** Tells whether the tool's arguments or the written file fail the schema, and how. */
export function failsSchema(
  schema: JsonObject,
  effect: Effect,
  { call, engines }: Scene,
): { truth: Truth; detail?: string } {
  let problem: string | undefined;
  if (effect.kind === "tool") {
    if (call.unreadable) return { truth: MAYBE, detail: call.unreadable };
    problem = engines.validate(schema, effect.arguments);
  } else if (effect.kind === "write") {
    if (!effect.content?.whole) return { truth: MAYBE, detail: "the call does not show the whole file" };
    problem = problemInFile(schema, effect.path, withoutMark(effect.content.text), engines);
  } else {
    return { truth: effect.kind === "unknown" ? MAYBE : NO };
  }
  return problem === undefined ? { truth: NO } : { truth: YES, detail: problem };
}

function problemInFile(schema: JsonObject, path: string, text: string, engines: Engines): string | undefined {
  const isYaml = /\.ya?ml$/i.test(path);
  let documents: unknown[];
  try {
    if (isYaml) documents = engines.parseYaml(text);
    else documents = [ALLOWS_COMMENTS.test(path) ? engines.parseJsonc(text) : JSON.parse(text)];
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw thrown;
    return `the file is not valid ${isYaml ? "YAML" : "JSON"}: ${excerpt(messageOf(thrown))}`;
  }
  for (const document of documents) {
    const problem = engines.validate(schema, document);
    if (problem !== undefined) return problem;
  }
  return undefined;
}
