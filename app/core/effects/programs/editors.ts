import { contentOf, emitPath, isStdin } from "../emit.ts";
import { derivedFrom } from "../marks.ts";
import { readPatch } from "../patch.ts";
import type { Handler, Invocation } from "./invocation.ts";

function filterFiles(call: Invocation, files: string[], inPlace: boolean): string {
  for (const file of files) {
    emitPath(call, "read", file);
    if (inPlace) emitPath(call, "write", file);
  }
  return derivedFrom(call.stdin, files.map((file) => contentOf(call, file)).join(""));
}

/** An operand such as `name=value` sets a variable, and `-i inplace` rewrites the files. */
const awk: Handler = (call) => {
  const hasProgram = call.has("-f", "--file", "-e", "--source");
  const files = call.operands
    .slice(hasProgram ? 0 : 1)
    .filter((operand) => !/^\w+=/.test(operand) && !isStdin(operand));
  return filterFiles(call, files, call.values("-i", "--include").includes("inplace"));
};

/** The filter may follow a word such as `eval`. */
const yq: Handler = (call) => {
  const operands = call.operands.slice(/^(e|eval|ea|eval-all)$/.test(call.operands[0] ?? "") ? 1 : 0);
  const files = operands.slice(call.has("--from-file") ? 0 : 1).filter((operand) => !isStdin(operand));
  return filterFiles(call, files, call.has("-i", "--inplace", "--in-place"));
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
  yq,
  patch,
  apply_patch: (call) => readPatch(call, call.operands[0] ?? call.stdin),
};
