import { expect, it } from "vitest";
import { quoteCall } from "../../../app/core/replay/outcome.ts";

it("keeps a quoted script's commands apart", () => {
  expect(quoteCall({ tool: "Bash", input: { command: ":\n\n  pip install x\n" } })).toBe(": ⏎ pip install x");
});
