/** The bundles that `start.ts` loads. An engine is loaded only when a rule needs it. */
export interface Bundles {
  main: typeof import("./main.ts");
  regex: typeof import("../core/policy/regex-engine.ts");
  schema: typeof import("../core/policy/schema-engine.ts");
  sql: typeof import("../core/policy/sql-engine.ts");
  yaml: typeof import("../core/policy/yaml-engine.ts");
}

export type Load = <Name extends keyof Bundles>(name: Name) => Bundles[Name];
