import { onTestFinished } from "vitest";
import { Sandbox } from "./sandbox.ts";

/** A sandbox that is removed when the calling test ends. */
export function useSandbox(user?: string) {
  const sandbox = new Sandbox(user);
  onTestFinished(() => sandbox.dispose());
  return sandbox;
}
