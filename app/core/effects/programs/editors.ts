import { contentOf, emitPath, isStdin } from "../emit.ts";
import { derivedFrom } from "../marks.ts";
import { readPatch } from "../patch.ts";
import type { Handler } from "./invocation.ts";

/** An operand such as `name=value` sets a variable, and `-i inplace` rewrites the files. */
const awk: Handler = (call) => {
  const hasProgram = call.has("-f", "--file", "-e", "--source");
  const files = call.operands
    .slice(hasProgram ? 0 : 1)
    .filter((operand) => !/^\w+=/.test(operand) && !isStdin(operand));
  const inPlace = call.values("-i", "--include").includes("inplace");
  for (const file of files) {
    emitPath(call, "read", file);
    if (inPlace) emitPath(call, "write", file);
  }
  return derivedFrom(call.stdin, files.map((file) => contentOf(call, file)).join(""));
};

const patch: Handler = (call) => {
  const [target, operand] = call.operands;
  if (operand) emitPath(call, "read", operand);
  if (call.has("--dry-run", "-o", "--output")) return;
  if (target) return emitPath(call, "write", target);
  const [file = "-"] = call.values("-i", "--input");
  readPatch(
    call,
    isStdin(file) ? call.stdin : contentOf(call, file),
    Number(call.values("-p", "--strip")[0] ?? 0),
  );
};

export const EDITOR_HANDLERS: Record<string, Handler> = {
  awk,
  patch,
  apply_patch: (call) => readPatch(call, call.operands[0] ?? call.stdin),
};
