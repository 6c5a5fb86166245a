/** Rules from public instruction files, with model-written forms, exams and drafts. */
import { readFileSync } from "node:fs";
import { sharedData } from "./shared-data.ts";

/** Reads `cases`, `exams`, `wrong-drafts` or `model-drafts`. */
export function realRules(name: string) {
  return readFileSync(sharedData(`rules/${name}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Writes a form, which is a list of calls, as an inline test. */
export function testOfForm(form) {
  return form.map(({ ok, output, ...call }) => ({ ...call, succeeded: ok, result: output }));
}
