/**
 * Cuts GitHub's API descriptions down to what the stand-in serves. The sources are too large to depend on:
 *
 *     npm install --prefix /tmp/github-api @octokit/openapi@24.0.0 @octokit/graphql-schema@16.0.0
 *     npx tsx test/support/github/contract/generate.ts /tmp/github-api
 */
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ROUTES } from "../routes/table.ts";
import { graphqlSubset } from "./graphql-subset.ts";
import { openapiSubset } from "./openapi-subset.ts";

const read = (name: string, file: string) =>
  readFileSync(path.join(process.argv[2], "node_modules", name, file), "utf8");

function write(file: string, name: string, licence: string, subset: Record<string, object>) {
  const source = `${name} ${JSON.parse(read(name, "package.json")).version}`;
  // One entry to a line keeps the file small and its diffs readable.
  const lines = (entries: object) =>
    Object.entries(entries).map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  const parts = [
    ...lines({ source, licence: read(name, licence) }),
    ...Object.entries(subset).map(([key, entries]) => `"${key}":{\n${lines(entries).join(",\n")}\n}`),
  ];
  writeFileSync(new URL(file, import.meta.url), `{\n${parts.join(",\n")}\n}\n`);
}

const description = JSON.parse(read("@octokit/openapi", "generated/api.github.com.json"));
write(
  "openapi.generated.json",
  "@octokit/openapi",
  "LICENSE",
  openapiSubset(description, Object.keys(ROUTES)),
);

const schema = read("@octokit/graphql-schema", "schema.graphql");
write("graphql.generated.json", "@octokit/graphql-schema", "LICENSE.md", graphqlSubset(schema));
