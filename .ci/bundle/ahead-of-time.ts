/** Works out the hook's tables when it is built. Doing so at run time would cost each call more than a millisecond. */
import type { Plugin } from "rolldown";
import { groupBy } from "../../app/core/base/collections.ts";

/** Modules that export only plain data. */
const TABLES = /\/programs\/(tables\/index|handler-index)\.ts$/;

function codeOf(data: object): string {
  if (Array.isArray(data)) return JSON.stringify(data);
  const letters = [...groupBy(Object.entries(data), ([name]) => name.charAt(0))];
  const texts = letters.map(([letter, entries]) => [letter, JSON.stringify(Object.fromEntries(entries))]);
  return `/* @__PURE__ */ tableOf(${JSON.stringify(Object.fromEntries(texts))})`;
}

export const aheadOfTime: Plugin = {
  name: "ahead-of-time",
  load: {
    filter: { id: TABLES },
    async handler(id) {
      const exports = Object.entries((await import(id)) as Record<string, object>);
      const lines = exports.map(([name, data]) => `export const ${name} = ${codeOf(data)};`);
      return [`import { tableOf } from "${import.meta.dirname}/lazy-table.ts";`, ...lines].join("\n");
    },
  },
};
