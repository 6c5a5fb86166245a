import { existsSync } from "node:fs";
import path from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import { hash32 } from "../../core/base/random.ts";
import type { PolicySet } from "../../core/policy/policy-set.ts";
import { CORPUS_FOLDER } from "../../core/records/layout.ts";
import { redactText } from "../../core/redaction/secrets.ts";
import type { Trace } from "../../core/traces/trace.ts";
import { applyEdits } from "../../git/working-tree.ts";
import { isWithin, loadTraces } from "../../machine/trace-files.ts";
import type { SavedCorpus } from "../../report/replay.ts";
import { loadPushed } from "./pushed-text.ts";
import { redactForRepository } from "./redact.ts";

interface Options {
  root: string;
  set: PolicySet;
  env: NodeJS.ProcessEnv;
  /** The most sessions to keep. */
  size: number;
  onSession?: (done: number) => void;
}

/** Adds a redacted sample of these files' sessions to the corpus. The same files give the same sample. */
export async function saveCorpus(files: readonly string[], options: Options): Promise<SavedCorpus> {
  const { root, set, env, size } = options;
  const saved: SavedCorpus = { files: [], calls: 0, secrets: 0, skipped: 0, known: 0 };
  const pushed = await loadPushed(root, env, set);
  const seen = new Set<string>();
  const sampled = files
    .filter((file) => !isWithin(path.join(root, CORPUS_FOLDER), path.resolve(file)))
    .sort((a, b) => hash32(path.basename(a)) - hash32(path.basename(b)));
  for (const file of sampled) {
    for (const trace of loadTraces(file, env).traces.filter(({ calls }) => calls.length > 0)) {
      if (saved.files.length + saved.known >= size) return saved;
      const name = `${CORPUS_FOLDER}/${nameOf(trace)}.json`;
      if (seen.has(name)) continue;
      seen.add(name);
      // A person may have redacted more of it by hand, and tests name its calls by position.
      if (existsSync(path.join(root, name))) {
        saved.known++;
        continue;
      }
      options.onSession?.(saved.files.length);
      const redacted = await redactForRepository(trace, { set, env, pushed });
      if (redacted.changed.length > 0) {
        saved.skipped++;
        continue;
      }
      applyEdits(root, new Map([[name, redacted.text]]));
      saved.files.push(name);
      saved.calls += trace.calls.length;
      saved.secrets += redacted.removed.secrets.length;
    }
  }
  return saved;
}

/** A session that has gone on since it was last saved keeps its name. */
function nameOf({ format, sessionId, calls }: Trace): string {
  const identity =
    sessionId === undefined
      ? calls.map(({ tool, time, input }) => [tool, time, redactText(JSON.stringify(input))])
      : [sessionId, calls[0]?.id, calls[0]?.tool];
  return `${format.replace(/[^a-z0-9-]/g, "").slice(0, 30) || "trace"}-${sha256(JSON.stringify(identity)).slice(0, 12)}`;
}
