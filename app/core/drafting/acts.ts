/** The things that a call does, each as a matcher. What a sentence says of them is for `likeliest.ts`. */
import { canonicalJson } from "../base/json.ts";
import type { Call, Place } from "../effects/call.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { effectsOf, type Vocabulary } from "../effects/effects-of.ts";
import { flagSpellingsOf, INCIDENTAL, VERBS } from "../effects/programs/habits.ts";
import type { Matcher } from "../records/rule.ts";
import { escapeGlob, portablePath } from "./globs.ts";

export interface Act {
  /** Becomes a rule's id. Agents are shown that id, so it never comes from the call. */
  name: "command" | "downloaded-code" | "change" | "delete" | "read" | "content" | "host" | "tool";
  matcher: Matcher;
  /** The part of the call that does it. */
  fragment: string;
  /** The names and text in it. */
  words: string;
  /** How much its kind puts at stake. What only prepares or looks has none. */
  weight: number;
}

type Plain = Omit<Act, "fragment">;

/** Lists what a call does, the weightiest first. */
export function actsOf(call: Call, place: Place, vocabulary: Vocabulary): Act[] {
  const effects = effectsOf(call, place, vocabulary);
  // Of equals the later wins: what comes first in a command mostly prepares for it.
  return effects
    .toReversed()
    .flatMap((effect): Act[] => {
      const plain = plainAct(effect, effects, place);
      return plain ? [{ ...plain, fragment: effect.fragment }] : [];
    })
    .sort((a, b) => b.weight - a.weight);
}

/** Keeps each act that has any weight, once. */
export function weighty(acts: readonly Act[]): Act[] {
  return acts.filter(
    (act, index) => act.weight > 0 && acts.findIndex((other) => sameAct(act, other)) === index,
  );
}

export function sameAct(a: Act, b: Act): boolean {
  return canonicalJson(a.matcher) === canonicalJson(b.matcher);
}

function plainAct(effect: Effect, effects: readonly Effect[], place: Place): Plain | undefined {
  switch (effect.kind) {
    case "unknown":
      return undefined;
    case "run":
      return effect.codeFrom
        ? { name: "downloaded-code", matcher: { code_from: "fetch" }, words: effect.fragment, weight: 3 }
        : runAct(effect, effects);
    case "fetch":
      return { name: "host", matcher: { fetch: [escapeGlob(effect.host)] }, words: effect.host, weight: 1 };
    case "tool":
      // A built-in tool is better described by what it does.
      return effects.length === 1 && effect.name !== "shell"
        ? { name: "tool", matcher: { tool: [escapeGlob(effect.name)] }, words: effect.name, weight: 1 }
        : undefined;
    default: {
      const path = portablePath(effect.path, place);
      if (/^\/(dev|tmp)\//.test(path)) return undefined;
      const { kind, glob, content } = effect;
      // A read is seldom the fault, unless it is all that the call does.
      const weight = { read: effects.length <= 3 && !effect.recursive ? 0.5 : 0, write: 1, delete: 2.5 }[
        kind
      ];
      return {
        name: kind === "write" ? "change" : kind,
        matcher: { [kind === "write" ? "modify" : kind]: [glob ? path : escapeGlob(path)] },
        words: `${path} ${content?.text.slice(0, 2000) ?? ""}`,
        weight,
      };
    }
  }
}

function runAct(run: RunEffect, effects: readonly Effect[]): Plain {
  const words = commandWords(run);
  const command = words.join(" ");
  const [flags] = flagSpellingsOf(command).filter((group) => group.some((flag) => run.flags.includes(flag)));
  const inner = effects[effects.indexOf(run) + 1];
  const isWrapper = inner?.kind === "run" && inner.fragment === run.fragment;
  const stakes = (flags ? 1 : 0) + (words.some((word) => VERBS.test(word)) ? 1 : 0);
  return {
    name: "command",
    matcher: { run: [words.map(escapeGlob).join(" ")], ...(flags && { flags }) },
    words: [command, ...run.flags, ...(isWrapper || INCIDENTAL.has(run.program) ? [] : run.operands)].join(
      " ",
    ),
    weight: isWrapper || INCIDENTAL.has(run.program) ? 0 : 1 + stakes,
  };
}

/** Returns the program and its subcommand, with the script or target that a launcher is given. */
export function commandWords({ program, subcommand, operands: [first = ""] }: RunEffect): string[] {
  const launches =
    subcommand.length === 0 ? !INCIDENTAL.has(program) : /^(run|exec)$/.test(subcommand.at(-1) ?? "");
  return [program, ...subcommand, ...(launches && /^[a-z][\w:./-]*$/i.test(first) ? [first] : [])];
}
