import { statSync } from "node:fs";
import { unique } from "../../core/base/collections.ts";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import type { Files } from "../../core/records/files.ts";
import { type Case, parseCases } from "../../core/replay/cases.ts";
import { readWorkingTree } from "../../git/working-tree.ts";

export function readCaseFolder(dir: string): Files {
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory()) return readWorkingTree(dir, ["./"]);
  throw new ThymusError(
    "The folder of held-out cases does not exist.",
    "Check its path, or leave the setting out.",
  );
}

/** For the gate, whose report a change's author reads: no error names a file or quotes a case. */
export function loadHeldOut(dir: string): Case[] {
  const { cases, diagnostics } = parseCases(readCaseFolder(dir));
  const invalid = unique(diagnostics.map(({ file }) => file)).length;
  if (invalid === 0 && cases.length > 0) return cases;
  throw new ThymusError(
    invalid > 0
      ? `${count(invalid, "file")} of held-out cases cannot be read.`
      : "The folder holds no held-out cases.",
    'Whoever keeps the cases can see why with "thymus test --held-out DIR".',
  );
}
