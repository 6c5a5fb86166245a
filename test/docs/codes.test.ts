import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { renderGenerated } from "../../.ci/generated.ts";
import { GATE_CODES } from "../../app/core/gate/codes.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { readPage } from "./manual.ts";

const PAGE = "docs/reference/codes.md";

it("is the page that npm run generate writes", () => {
  expect(readPage(PAGE)).toBe(renderGenerated().get(PAGE));
});

// The compiler sees to the other direction.
it("lists no code that the gate has stopped using", () => {
  const source = execFileSync("grep", ["-rh", "--exclude=codes.ts", '"', "app/core/gate"], { cwd: CHECKOUT });
  expect(Object.keys(GATE_CODES).filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});
