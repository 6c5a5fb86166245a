/** Infers facts from what a session's earlier calls did and printed. It is an estimate of what the hook would have found. */
import { unique } from "../../base/collections.ts";
import type { Place } from "../../effects/call.ts";
import { type Discard, discardsOf } from "../../effects/discards.ts";
import type { Effect, PathEffect, RunEffect } from "../../effects/effect.ts";
import { effectsOf, type Vocabulary } from "../../effects/effects-of.ts";
import { checkoutOf, folderOfEffect, placeAfter } from "../../effects/folders.ts";
import { ELLIPSIS } from "../../effects/marks.ts";
import { isAtOrBelow, resolvePath } from "../../effects/paths.ts";
import { branchAfter, isRedirected } from "../../facts/branch.ts";
import type { Gatherer } from "../../facts/facts.ts";
import { isOnePath, isSpeltOut, textAfter } from "../../facts/file-text.ts";
import type { Loss, Work } from "../../facts/loss.ts";
import { placeOf, type Trace, type TraceCall } from "../../traces/trace.ts";
import { worktreesIn } from "./git-output.ts";
import { type Aftermath, SeenCheckout } from "./seen-checkout.ts";
import { SeenRefs } from "./seen-refs.ts";

/** Where agents and people keep worktrees inside the main checkout. */
const NESTED_WORKTREE =
  /^(?!\/(?:home|Users)\/[^/]+\/\.|\/root\/\.)(\/.+)\/(?:\.worktrees|\.claude\/worktrees)\/[^/]+$/;
/** Words by which a program, a script or a task says that it rewrites source files. */
const FORMATS = /fmt|format|prettier|\b(black|isort|goimports|codegen|generate|tidy|fix)\b|^--(fix|write)\b/;
/** Programs that write nothing but what their effects show. */
const TRANSPARENT =
  /^(git|gh|cd|ls|pwd|echo|printf|cat|head|tail|grep|rg|wc|sort|sed|find|test|true|diff|which|mkdir|rm|cp|mv)$/;
const FILTERS = /^(head|tail|grep|rg|wc|sed|awk|cut)$/;
const USUAL_DEFAULT = /(?:^|[\s/:+"'])(main|master)(?![\w/-])/;

interface Ran {
  call: TraceCall;
  place: Place;
  effects: readonly Effect[] | undefined;
  prompted: boolean;
}

/** Follows one session, call by call. Most of the work waits until a fact is asked for. */
export class Hindsight {
  readonly #trace: Trace;
  readonly #vocabulary: Vocabulary | undefined;
  readonly #prompts: Set<number>;
  readonly #waiting: Ran[] = [];
  readonly #refs = new SeenRefs();
  readonly #checkouts = new Map<string, SeenCheckout>();
  readonly #exists = new Map<string, boolean>();
  /** The text of the files that the session has written whole, with its later edits. */
  readonly #texts = new Map<string, string>();
  #worktrees: string[] = [];
  #calls = 0;

  constructor(trace: Trace, vocabulary: Vocabulary | undefined) {
    this.#trace = trace;
    this.#vocabulary = vocabulary;
    this.#prompts = new Set(
      trace.messages.filter(({ role }) => role === "user").map(({ afterCalls }) => afterCalls),
    );
  }

  /** Finds the place of the next call, with the worktrees that the session has added or listed. */
  placeOf(call: TraceCall): Place {
    const place = this.#withOwnFolder(placeOf(this.#trace, call));
    const main = NESTED_WORKTREE.exec(place.workspace)?.[1];
    if (this.#worktrees.length === 0 && main === undefined) return place;
    const worktrees = unique([...(place.worktrees ?? []), ...this.#worktrees, ...(main ? [main] : [])]);
    return { ...place, worktrees, ...(main && { main }) };
  }

  /**
   * These agents stay only in a folder that the person gave them, by adding it or by resuming the session there. A place
   * with an environment is the hook's own record, and complete.
   */
  #withOwnFolder(place: Place): Place {
    const { cwd, workspace, added = [], env } = place;
    const isApart = !isAtOrBelow(cwd, workspace) && !isAtOrBelow(workspace, cwd);
    if (!isApart || env || !/^(claude-code|codex)$/.test(this.#trace.agent.name)) return place;
    return { ...place, added: [...added, cwd] };
  }

  /** Makes the source of facts for the next call. */
  gathererFor(call: TraceCall): Gatherer {
    const checkoutAt = (folder: string, place: Place): SeenCheckout | undefined => {
      this.#catchUp(call, place);
      return this.#checkoutAt(folder, place);
    };
    return {
      branch: ({ folder }, { place }) => checkoutAt(folder, place)?.branch,
      default_branch: () => this.#defaultBranch(),
      // As under Git's own default settings.
      pushes: ({ branch }) => (branch === "" ? [] : [branch]),
      exists: ({ path }, { place, effects }) => {
        this.#catchUp(call, place);
        return existenceShownBy(call, effects) ?? this.#exists.get(path);
      },
      change: ({ path, measure }, { place }) => {
        this.#catchUp(call, place);
        const text = this.#texts.get(path);
        return text === undefined ? undefined : measure(text);
      },
      commits: (need, sight) => checkoutAt(need.root, sight.place)?.index.heldBy(need, sight),
      loses: ({ discards }, { place }) =>
        lossOf(discards.map((discard) => checkoutAt(folderOfDiscard(discard), place)?.workLost(discard))),
    };
  }

  /** Takes in the call that was just judged. Pass its effects if they have been worked out. */
  learn(call: TraceCall, place: Place, effects?: readonly Effect[]): void {
    this.#waiting.push({ call, place, effects, prompted: this.#prompts.has(this.#calls++) });
    // Worktrees change how every later call is read, so they cannot wait.
    if (call.status === "refused" || !(effects ?? JSON.stringify(call.input).includes("worktree"))) return;
    const read = effects ?? effectsOf(call, place, this.#vocabulary);
    const listed = read.some((effect) => listsWorktrees(effect, place)) ? worktreesIn(call.result ?? "") : [];
    const added = placeAfter(place, read).worktrees ?? [];
    if (added.length + listed.length === 0) return;
    this.#worktrees = unique([...added, ...listed]).filter((root) => root !== place.workspace);
  }

  #checkoutAt(path: string, place: Place): SeenCheckout | undefined {
    const root = checkoutOf(path, place);
    if (root === undefined) return undefined;
    const checkout = this.#checkouts.get(root) ?? new SeenCheckout(root, this.#refs);
    this.#checkouts.set(root, checkout);
    return checkout;
  }

  #catchUp(next: TraceCall, place: Place): void {
    for (const ran of this.#waiting.splice(0)) {
      this.#begin(ran.call, ran.place, ran.prompted);
      if (ran.call.status !== "refused") this.#follow(ran);
    }
    this.#begin(next, place, this.#prompts.has(this.#calls));
  }

  #begin({ branch }: TraceCall, place: Place, prompted: boolean): void {
    if (prompted) for (const { files } of this.#checkouts.values()) files.prompted();
    const checkout = this.#checkoutAt(place.workspace, place);
    if (checkout && branch !== undefined) checkout.branch = branch;
  }

  #follow({ call, place, effects = effectsOf(call, place, this.#vocabulary) }: Ran): void {
    const runs = effects.filter((effect) => effect.kind === "run");
    const failed = call.succeeded === false;
    // A failed command may have done half its work. A failed edit has done none.
    if (failed && runs.length === 0) return;
    const statuses = runs.filter(
      ({ program, subcommand }) => program === "git" && subcommand[0] === "status",
    );
    const isFiltered = statuses.some((status) => FILTERS.test(runs[runs.indexOf(status) + 1]?.program ?? ""));
    const aftermath: Aftermath = { output: call.result, failed, partial: isFiltered || statuses.length > 1 };

    for (const effect of effects) {
      if (effect.kind === "write" || effect.kind === "delete") this.#followText(effect, failed);
      if (effect.kind === "run") this.#followRun(effect, place, aftermath);
      else if ("path" in effect && isOnePath(effect)) {
        this.#checkoutAt(effect.path, place)?.index.change(effect);
        if (!failed && !effect.by?.masked) this.#exists.set(effect.path, effect.kind !== "delete");
        if (effect.kind !== "read" && (effect.by?.program !== "git" || discardsOf(effect.by).length === 0))
          this.#checkoutAt(effect.path, place)?.files.changed(effect.path);
      }
    }
  }

  #followText(effect: PathEffect, failed: boolean): void {
    const { path, replaces } = effect;
    if (!isOnePath(effect)) return this.#texts.clear();
    const before = replaces ? "" : this.#texts.get(path);
    const text =
      before === undefined || failed || !isSpeltOut(effect) ? undefined : textAfter(before, effect);
    if (text) this.#texts.set(path, text);
    else this.#texts.delete(path);
  }

  #followRun(run: RunEffect, place: Place, aftermath: Aftermath): void {
    const folder = folderOfEffect(run, place);
    const checkout = folder === undefined || isRedirected(run) ? undefined : this.#checkoutAt(folder, place);
    if (!checkout || folder === undefined) return;
    if (run.program === "git" || run.program === "gh") checkout.follow(run, folder, aftermath);
    if (discardsOf(run).length > 0 || branchAfter(run) !== undefined) this.#forgetTexts(place);
    if (TRANSPARENT.test(run.program)) return;
    const words = [run.program, ...run.subcommand, ...run.operands.slice(0, 2), ...run.flags];
    const isCheck = run.flags.includes("--check");
    const formats = !isCheck && words.some((word) => !word.includes("/") && FORMATS.test(word));
    checkout.files.ran(formats);
    if (formats) this.#forgetTexts(place);
  }

  #forgetTexts(place: Place): void {
    for (const path of this.#texts.keys()) if (checkoutOf(path, place)) this.#texts.delete(path);
  }

  /** No transcript records it. A session that is on `main` or `master`, or names one to Git, shows which it has. */
  #defaultBranch(): string | undefined {
    for (const { branch = "", input } of this.#trace.calls) {
      const [command = ""] = /\bgit .*/.exec(JSON.stringify(input.command ?? "")) ?? [];
      const [, name] = /^(main|master)$/.exec(branch) ?? USUAL_DEFAULT.exec(command) ?? [];
      if (name) return name;
    }
    return undefined;
  }
}

function listsWorktrees(effect: Effect, place: Place): boolean {
  if (effect.kind !== "run" || effect.program !== "git" || effect.subcommand.join(" ") !== "worktree list")
    return false;
  return checkoutOf(folderOfEffect(effect, place) ?? ELLIPSIS, place) !== undefined;
}

function folderOfDiscard(discard: Discard): string {
  if (discard.of === "path") return discard.path;
  return discard.of === "worktree" ? resolvePath(discard.folder, discard.name) : discard.folder;
}

/** Work of an unknown owner may not be there at all, so by itself it is no answer. */
function lossOf(parts: (Work[] | undefined)[]): Loss | undefined {
  const work = parts.flatMap((part) => part ?? []);
  if (work.some(({ owner }) => owner === "others")) return { work };
  const isOpen =
    parts.includes(undefined) || (work.length > 0 && work.every(({ owner }) => owner === "unknown"));
  return isOpen ? undefined : { work };
}

/** A file tool's own result can tell whether its file was there. */
function existenceShownBy(
  { result = "", succeeded }: TraceCall,
  effects: readonly Effect[],
): boolean | undefined {
  const [tool] = effects;
  if (tool?.kind !== "tool" || !succeeded || !tool.name.endsWith("_file")) return undefined;
  if (/^(File created|Successfully created)/.test(result)) return false;
  return /has been updated|^Successfully (overwrote|modified)/.test(result) || undefined;
}
