/** Finished work, a file for each piece, so that an interruption loses none and shards merge by being read together. */
import { accessSync, constants, existsSync, rmSync } from "node:fs";
import path from "node:path";
import { codeOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import { ensureFolder, loadStored, saveStored, type Stored } from "../../machine/private-files.ts";

/** So many failures in a row say that the key, the quota or the network is at fault, and not the agent. */
const OUTAGE = 5;

interface Entry<T> extends Stored {
  plan: string;
  value: T;
}

export interface Piece {
  /** What the agent said as it failed. */
  failure?: string;
}

export class Journal<T extends Piece> {
  readonly folder: string;
  readonly #others: readonly string[];
  readonly #plan: string;
  #failures: string[] = [];

  /** `plan` is a digest of all that could change a result. `others` are only read. */
  constructor(plan: string, folder: string, others: readonly string[] = []) {
    const absent = others.find((other) => !existsSync(other));
    if (absent)
      throw new ThymusError(`There is no folder ${absent}.`, "Name the folders that the shards wrote.");
    this.folder = folder;
    this.#others = others;
    this.#plan = plan;
  }

  /** Call it before the first piece, which would otherwise be paid for and lost. */
  ensureWritable(): void {
    const runs = path.join(this.folder, "runs");
    try {
      ensureFolder(runs);
      accessSync(runs, constants.W_OK);
    } catch (cause) {
      const message = `Results cannot be kept in ${this.folder}: ${codeOf(cause) ?? messageOf(cause)}.`;
      throw new ThymusError(message, "Name a folder that you can write with --out.", { cause });
    }
  }

  find(id: string): T | undefined {
    for (const folder of [this.folder, ...this.#others]) {
      const entry = loadStored<Entry<T>>(runFile(folder, id));
      if (entry?.plan === this.#plan) return entry.value;
      if (entry) {
        throw new ThymusError(
          `${folder} holds runs of another trial, or of this one before it was changed.`,
          "Results are never mixed. Undo the change, or name an empty folder with --out.",
        );
      }
    }
    return undefined;
  }

  /** `isGeneral` says whether these pieces, all failed, differ enough that what is on trial cannot be the cause. */
  save(id: string, value: T, isGeneral: (ids: readonly string[]) => boolean = () => true): void {
    saveStored<Entry<T>>(runFile(this.folder, id), { plan: this.#plan, value });
    this.#failures = value.failure === undefined ? [] : [...this.#failures, id];
    const { length } = this.#failures;
    if (length < OUTAGE || !isGeneral(this.#failures)) return;
    for (const failed of this.#failures) rmSync(runFile(this.folder, failed));
    throw new ThymusError(
      `The agent failed ${length} times in a row. It last said: ${value.failure || "nothing"}`,
      `Fix that and run the same command: it repeats those ${length} and keeps the rest.`,
    );
  }
}

function runFile(folder: string, id: string): string {
  return path.join(folder, "runs", `${id}.json`);
}
