import { stringsIn } from "../../core/base/json.ts";
import { decodeLossy, decodeText } from "../../core/base/text.ts";
import { effectsOf } from "../../core/effects/effects-of.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { type Files, ROOT } from "../../core/records/files.ts";
import { wordsOfText } from "../../core/redaction/pseudonyms.ts";
import type { PushedText } from "../../core/redaction/redact.ts";
import { openRepository } from "../../git/local-repository.ts";
import { readWorkingTree } from "../../git/working-tree.ts";
import { findDefaultBranch } from "../../machine/find-default-branch.ts";

/** A larger file is data or generated, and is not read. */
const MAX_FILE_BYTES = 1024 * 1024;
/** Past this many, further files add only the words of their names. */
const MAX_WORDS = 2_000_000;

/**
 * Loads what is public already: the remote's default branch as last fetched, or with no remote the local one, which
 * goes wherever the corpus goes. So do the policies and skills, whose words count too.
 */
export async function loadPushed(root: string, env: NodeJS.ProcessEnv, set: PolicySet): Promise<PushedText> {
  const repository = openRepository(root);
  const commit = await repository.resolve((await findDefaultBranch(root, env)).ref);
  const files: Files = commit ? await repository.readFiles(commit, []) : new Map();

  const words = new Set<string>();
  const add = (text: string): void => {
    for (const word of wordsOfText(text)) words.add(word.toLowerCase());
  };
  for (const text of stringsIn(set.all())) add(text);
  for (const [name, file] of [...readWorkingTree(root, [`${ROOT}/skills`]), ...files]) {
    add(name);
    if (file.size <= MAX_FILE_BYTES && words.size < MAX_WORDS) add(decodeText(file.read()) ?? "");
  }

  return {
    isWord: (word) => words.has(word),
    vocabulary: set.vocabulary,
    lines(call, place) {
      const texts = effectsOf(call, place, set.vocabulary).flatMap((effect) => {
        const isInside = effect.kind === "write" && effect.path.startsWith(`${place.workspace}/`);
        const file = isInside ? files.get(effect.path.slice(place.workspace.length + 1)) : undefined;
        return file && file.size <= MAX_FILE_BYTES ? decodeLossy(file.read()) : [];
      });
      return new Set(texts.flatMap((text) => text.split("\n").map((line) => line.trim())));
    },
  };
}
