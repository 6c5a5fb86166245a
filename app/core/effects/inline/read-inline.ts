import { emitUnknown } from "../emit.ts";
import { derivedFrom } from "../marks.ts";
import type { Launcher } from "../programs/invocation.ts";

export type Language = "python" | "javascript" | "ruby" | "perl";

export function readInline(language: Language, code: string, site: Launcher, args: string[] = []): string {
  emitUnknown(site, "call", `Inline ${language} is not read.`);
  return derivedFrom(code, site.stdin, args.join(""));
}
