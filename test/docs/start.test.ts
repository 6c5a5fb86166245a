import { it } from "vitest";
import { useSandbox } from "../support/use-sandbox.ts";
import { followStart } from "./follow-start.ts";

it.each(["no remote", "a remote"] as const)("runs as written with %s, and ends enforced", (setting) =>
  followStart(useSandbox(), setting),
);
