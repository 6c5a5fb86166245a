/** Where a call has put what its files held before it. That is lost only when the place that it was put in is. */
import type { PathEffect } from "./effect.ts";
import { isAtOrBelow } from "./paths.ts";

interface Move {
  from: string;
  to: string;
  /** What cleared or replaced `from`, and loses nothing as long as `to` stays. A copy has none. */
  effect?: Pick<PathEffect, "moved" | "kept">;
}

export class Moves {
  #moves: Move[] = [];

  get size(): number {
    return this.#moves.length;
  }

  forget(): void {
    this.#moves = [];
  }

  /** Follows a delete, which is a move if it has a destination. */
  deleted(effect: PathEffect, from: string, to: string | undefined): void {
    if (to === undefined) return this.#lose((move) => isAtOrBelow(move.to, from));
    for (const move of this.#moves) if (isAtOrBelow(move.to, from)) move.to = to;
    effect.moved = true;
    this.#moves.push({ from: effect.names || effect.some ? "" : from, to, effect });
  }

  /** Notes that what is at a path is about to be replaced. */
  overwrite(path: string): void {
    this.#lose(({ to }) => to === path);
  }

  copied(from: string, to: string): void {
    // A copy back to where it was needs the one in between no more.
    for (const move of this.#moves) if (move.from === to && move.to === from) move.to = to;
    this.#moves.push({ from, to });
  }

  /** Follows a write or a discard that replaces files. It is kept if each of them has been put somewhere. */
  replaced(effect: Pick<PathEffect, "kept">, paths: string[]): void {
    const earlier = paths.flatMap((path) => this.#moves.find(({ from }) => from === path) ?? []);
    if (earlier.length < paths.length) return;
    effect.kept = true;
    for (const move of earlier) this.#moves.push({ ...move, effect });
  }

  #lose(isLost: (move: Move) => boolean): void {
    for (const { effect } of this.#moves.filter(isLost)) {
      delete effect?.moved;
      delete effect?.kept;
    }
    this.#moves = this.#moves.filter((move) => !isLost(move));
  }
}
