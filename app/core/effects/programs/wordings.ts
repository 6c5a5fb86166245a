/** The lists of words that a run answers to, since one command can be put in several ways. */
import type { RunEffect, UnlistedOption } from "../effect.ts";
import { parseArguments } from "./arguments.ts";
import { usualCommand } from "./catalog.ts";
import { RESOURCES } from "./tables/aliases.ts";
import { ALIASED } from "./tables/index.ts";
import { isScriptName } from "./wrappers.ts";

/** No rule names more words. With `MAX_CHOICES` and `MAX_TARGETS`, it bounds the work for one run. */
const MAX_WORDS = 32;
const MAX_CHOICES = 3;
const MAX_TARGETS = 32;

const RUNS_SCRIPTS = /^(python|node|tsx|ts-node|ruby|perl|php|sh|bash|zsh)$/;
const RUNS_TARGETS = /^(g?make|gradlew?|mvnw?|rake|rails|sbt|task)$/;
/** Names a task that is left out. It stays among the operands, where a rule against leaving it out finds it. */
const EXCLUDES_TASK = /^gradlew? (-x|--exclude-task)$/;
const KUBECTL = /^(kubectl|oc)$/;

function resourceNamed(word: string): string {
  const name = word.toLowerCase().split(".", 1).join("");
  const kinds = RESOURCES.split(/\s+/).map((kind) => kind.split(","));
  return kinds.find((names) => names.includes(name) || `${names[0]}s` === name)?.[0] ?? word;
}

/** Puts a command in its usual words: `helm del` is `helm uninstall`, and `docker image rm` is `docker rmi`. */
export function usualWords(words: readonly string[]): string[] {
  let usual: string[] = [];
  for (const word of words.slice(0, 3))
    usual = usualCommand([...usual, word].join(" "))?.split(" ") ?? [...usual, word];
  if (KUBECTL.test(usual[0] ?? "") && /^\w+$/.test(usual[2] ?? "")) usual[2] = resourceNamed(usual[2] ?? "");
  return [...usual, ...words.slice(3)];
}

/** Keeps and drops each word that may be an option's value. Past the first few, they are all kept or all dropped. */
function withoutValues({ program, subcommand, operands, unlisted = [] }: RunEffect): string[][] {
  const words = [...subcommand, ...operands];
  if (unlisted.length === 0) return [[program, ...words.slice(0, MAX_WORDS)]];
  const isExcluded = ({ option }: UnlistedOption): boolean => EXCLUDES_TASK.test(`${program} ${option}`);
  const doubtful = unlisted.flatMap((each) => (isExcluded(each) ? [] : (each.at ?? [])));
  const choices = [...doubtful.slice(0, MAX_CHOICES).map((at) => [at]), doubtful.slice(MAX_CHOICES)];
  let drops = [
    unlisted
      .filter(isExcluded)
      .slice(0, MAX_TARGETS)
      .map(({ value, at }) => at ?? words.lastIndexOf(value)),
  ];
  for (const choice of choices.filter(({ length }) => length > 0))
    drops = drops.flatMap((drop) => [drop, [...drop, ...choice]]);
  return drops.map((drop) => {
    const dropped = new Set(drop);
    return [program, ...words.filter((_, at) => !dropped.has(at)).slice(0, MAX_WORDS)];
  });
}

/** What else a command is, though not the other way round: `gcloud beta run` is a `gcloud run`. */
function implied([program = "", first, ...rest]: string[], { flags }: RunEffect): string[][] {
  if (first === undefined) return [];
  if (program === "gcloud" && /^(alpha|beta|preview)$/.test(first)) return [[program, ...rest]];
  if (/^(pnpm|yarn|bun)$/.test(program)) {
    if (first === "workspace") return [[program, ...rest.slice(1)]];
    if (first === "run") return isScriptName(program, rest[0] ?? "run") ? [[program, ...rest]] : [];
    return isScriptName(program, first) ? [[program, "run", first, ...rest]] : [];
  }
  if (RUNS_TARGETS.test(program) && !/^(help|g|generate|d|destroy)$/.test(first))
    return rest.slice(0, MAX_TARGETS).map((_, at) => [program, ...rest.slice(at)]);
  if (KUBECTL.test(program) && /^[\w.]+[,/]/.test(rest[0] ?? "")) {
    const [kinds = "", ...name] = (rest[0] ?? "").split("/");
    return kinds.split(",", MAX_TARGETS).map((kind) => [program, first, kind, ...name, ...rest.slice(1)]);
  }
  // With these flags, the first operand is not run.
  const notRun = program.endsWith("sh") ? /^-[cns]$/ : /^(-[cemprl]|--(check|eval|print))$/;
  if (!RUNS_SCRIPTS.test(program) || flags.some((flag) => notRun.test(flag))) return [];
  const script = first.slice(first.lastIndexOf("/") + 1);
  return [
    [program, first.replace(/^\.\//, ""), ...rest],
    [program, script, ...rest],
    [script, ...rest],
  ];
}

const HAS_OTHER_WORDS = new Set([...ALIASED, "kubectl", "oc"]);
const wordings = new WeakMap<RunEffect, string[][]>();

/** Lists the ways to name a run, each beginning with a program. The first is as it was written. */
export function wordingsOf(run: RunEffect): string[][] {
  let all = wordings.get(run);
  if (!all) {
    all = [];
    for (const written of withoutValues(run)) {
      for (const words of [written, ...implied(written, run)]) {
        all.push(words);
        if (HAS_OTHER_WORDS.has(words[0] ?? "")) all.push(usualWords(words));
      }
    }
    wordings.set(run, all);
  }
  return all;
}

const widened = new WeakMap<RunEffect, RunEffect>();

/** Adds to a run the options that it passes on, as `python manage.py migrate --fake` does to its script. */
export function withPassedOptions(run: RunEffect): RunEffect {
  let wide = widened.get(run);
  if (!wide) {
    const { flags, values, operands, unlisted } = parseArguments("", run.operands);
    const before = run.subcommand.length;
    wide = {
      ...run,
      flags: [...run.flags, ...flags],
      operands,
      unlisted: [
        ...values.map(({ option, value }) => ({ option, value })),
        ...(run.unlisted ?? []),
        ...unlisted.map((each) => ({ ...each, at: each.at === undefined ? undefined : each.at + before })),
      ],
    };
    widened.set(run, wide);
  }
  return wide;
}
