import { CONCERN_CODES, GATE_CODES } from "../app/core/gate/codes.ts";
import { renderJsonSchemas } from "../app/core/records/json-schema.ts";
import { renderTrialSchemas } from "../app/trials/json-schema.ts";

const listOf = (codes: Record<string, string>): string =>
  Object.entries(codes)
    .map(([code, meaning]) => `- \`${code}\`: ${meaning}`)
    .join("\n");

const CODES_PAGE = `# The gate's codes

<!-- "npm run generate" writes this page from app/core/gate/codes.ts. -->

Each finding of [the gate](gate.md) has a stable code, which is its \`id\` in JSON and appears in its annotation. The finding itself says whether it blocks, and what to do. A problem in a record keeps the code that \`thymus validate\` gives it.

${listOf(GATE_CODES)}

## From reading a skill

${listOf(CONCERN_CODES)}
`;

/** Returns the committed files that are made from the source, by path. */
export function renderGenerated(): Map<string, string> {
  const schemas = [...renderJsonSchemas(), ...renderTrialSchemas()];
  return new Map([
    ...schemas.map(([name, text]) => [`schemas/${name}`, text] as const),
    ["docs/reference/codes.md", CODES_PAGE],
  ]);
}
