import type { Diagnostic } from "./diagnostics.ts";

/** thymus could not do what was asked, and knows what the user can do about it. Anything else thrown is a bug. */
export class ThymusError extends Error {
  readonly hint: string;
  readonly diagnostics: readonly Diagnostic[];

  constructor(
    message: string,
    hint: string,
    options: { cause?: unknown; diagnostics?: readonly Diagnostic[] } = {},
  ) {
    super(message, { cause: options.cause });
    this.name = "ThymusError";
    this.hint = hint;
    this.diagnostics = options.diagnostics ?? [];
  }
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function hintOf(thrown: unknown): string {
  return thrown instanceof ThymusError ? thrown.hint : "This is a bug in thymus: please report it.";
}

/** Returns the `code` of a system error, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  const code = (thrown as { code?: unknown } | null)?.code;
  return typeof code === "string" ? code : undefined;
}

/** Runs a file operation, and gives undefined when there is no such file. */
export function unlessMissing<T>(action: () => T): T | undefined {
  return unlessRefused(action, ["ENOENT", "ENOTDIR"]);
}

/** Runs a file operation, and gives undefined when the system refuses it: for any reason, or only with these `codes`. */
export function unlessRefused<T>(action: () => T, codes?: readonly string[]): T | undefined {
  try {
    return action();
  } catch (thrown) {
    const code = codeOf(thrown);
    if (code === undefined || codes?.includes(code) === false) throw thrown;
    return undefined;
  }
}
