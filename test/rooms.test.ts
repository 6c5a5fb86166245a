import { execFileSync } from "node:child_process";
import { ESLint } from "eslint";
import tseslint from "typescript-eslint";
import { expect, it } from "vitest";
import { CHECKOUT } from "./support/sandbox.ts";

const eslint = new ESLint({ cwd: CHECKOUT, overrideConfig: tseslint.configs.disableTypeChecked });

it.each([
  ["app/core/records/x.ts", 'import "../gate/evaluate.ts";', ["rooms/order"]],
  ["app/hook/x.ts", 'import "../server/main.ts";', ["rooms/order"]],
  ["app/flows/gate/x.ts", 'await import("../../cli/main.ts");', ["rooms/order"]],
  ["app/flows/snapshots/x.ts", 'import "../enforcement/sync.ts";', ["rooms/order"]],
  ["app/flows/elsewhere/x.ts", 'import "../gate/held-out.ts";', ["rooms/order"]],
  ["app/core/gate/x.ts", 'import "node:fs";', ["no-restricted-imports"]],
  ["app/core/gate/x.ts", "Date.now();", ["no-restricted-properties"]],
  ["app/core/gate/x.ts", 'import "../records/files.ts";', []],
  ["app/report/x.ts", "export const x = `${ref}.next`;", ["rooms/control-keys"]],
  ["app/report/x.ts", 'export const x = key.startsWith("central/");', ["rooms/control-keys"]],
  ["app/report/x.ts", "export const x = `try/${id}`;", ["rooms/control-keys"]],
  ["app/report/x.ts", "export const x = `Edit policies/${id}`;", ["rooms/control-keys"]],
  ["app/report/x.ts", "export const isSkill = /^skills\\//;", ["rooms/control-keys"]],
  ["app/report/x.ts", "export const suffix = /\\.next$/;", ["rooms/control-keys"]],
  ["app/report/x.ts", 'export const hint = "Write policies/ID, or look in .thymus/skills/";', []],
  ["app/core/records/control-key.ts", 'export const NEXT = ".next";', []],
])("lints %s with %s", async (filePath, code, rules) => {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(rules);
});

it("gives an exported type's name one meaning", () => {
  const args = ["-rhoE", "--exclude=api.d.ts", "^export (interface|type|class) \\w+", "app"];
  const declared = execFileSync("grep", args, { cwd: CHECKOUT, encoding: "utf8" }).trim().split("\n");
  const names = declared.map((line) => line.split(" ")[2]);
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
