/**
 * The keys of the index. A policy is filed under the keys of its matchers, and a call looks up the keys of its
 * effects. Whenever a matcher can match an effect the two share a key, so the index never changes a verdict.
 *
 *     run            any program              write        any path; `path-keys.ts` has the narrower keys
 *     run:git        a program                discards     what may lose work
 *     run:git push   and its first word       tool:server  a tool or its server
 *     option:-c      an option with a value   fetch:a.com  a host's domain
 */
import type { Call, Place } from "../effects/call.ts";
import { discardsOf } from "../effects/discards.ts";
import type { Effect, RunEffect } from "../effects/effect.ts";
import { withPassedOptions, wordingsOf } from "../effects/programs/wordings.ts";
import { isOfServer, toolOfUnnamedServer } from "../effects/tools.ts";
import { type CompiledMatcher, type CompiledPolicy, watchesOf } from "./compiled.ts";
import { parseGlob, plainEndsOf } from "./glob/glob.ts";
import { addPath, triggersOfPaths } from "./path-keys.ts";

export const ON_FINISH = "finish";
export const ON_CONTEXT = "context";
const ON_UNKNOWN = "unknown";
/** A call to an MCP server that the agent does not name. */
const ON_ANY_SERVER = "tool/";
/** Any call to an MCP server, so that a glob on every server's tools costs other calls nothing. */
const ON_SOME_SERVER = "tool*/";
/** A program that is given SQL, or a tool that may be. */
const ON_SQL = "sql";
const ON_DISCARDS = "discards";
/** A program that runs what was downloaded. */
const ON_FETCHED_CODE = "fetched";

export function triggersOfPolicy(policy: CompiledPolicy): string[] {
  const ofRules = policy.rules.flatMap((rule) => {
    const watched = watchesOf(rule).flatMap(({ match, since = [] }) => [...match, ...since]);
    const own = rule.event === "call" ? rule.match.flatMap(triggersOfMatcher) : [ON_FINISH];
    const mindsUnknown = rule.askOnUnknown === true || watched.length > 0;
    return [...own, ...watched.flatMap(triggersOfMatcher), ...(mindsUnknown ? [ON_UNKNOWN] : [])];
  });
  return policy.context === undefined ? ofRules : [...ofRules, ON_CONTEXT];
}

function triggersOfMatcher(matcher: CompiledMatcher): string[] {
  const { run, hosts, tools } = matcher;
  if (run) return triggersOfPaths(matcher) ?? run.map((command) => triggerOfCommand(command, matcher));
  if (tools)
    return [
      ...tools.map(triggerOfTool),
      ...(tools.some((tool) => tool.includes("/")) ? [ON_ANY_SERVER] : []),
    ];
  if (hosts) return hosts.map(triggerOfHost);
  if (matcher.sql) return [ON_SQL];
  if (matcher.codeFrom) return [ON_FETCHED_CODE];
  return triggersOfPaths(matcher) ?? (needsLoss(matcher) ? [ON_DISCARDS] : matcher.subjects);
}

const needsLoss = ({ loses = "nothing" }: CompiledMatcher): boolean => loses !== "nothing";
const serverOf = (tool: string): string => (tool.includes("/") ? tool.slice(0, tool.indexOf("/")) : tool);
const domainOf = (host: string): string => host.split(".").slice(-2).join(".");

function triggerOfTool(source: string): string {
  const glob = parseGlob(source);
  const { start } = plainEndsOf(glob);
  if (typeof glob === "string" || start.includes("/")) return `tool:${serverOf(start)}`;
  return /^[^[\\]*\//.test(source) ? ON_SOME_SERVER : "tool";
}

function triggerOfHost(source: string): string {
  const glob = parseGlob(source);
  const { end } = plainEndsOf(glob);
  return typeof glob === "string" || domainOf(end) !== end ? `fetch:${domainOf(end)}` : "fetch";
}

/** A program such as `git` is in too many calls to be a good key, so whatever else the matcher needs comes first. */
function triggerOfCommand([program = "", word = "*"]: string[], matcher: CompiledMatcher): string {
  const [name, first] = [parseGlob(program), parseGlob(word)];
  if (typeof name === "string" && typeof first === "string") return `run:${name} ${first}`;
  const [option] = matcher.options ?? [];
  if (option) return `option:${option[0]}`;
  if (needsLoss(matcher)) return ON_DISCARDS;
  return typeof name === "string" ? `run:${name}` : "run";
}

export function triggersOfCall(call: Call, effects: readonly Effect[], place: Place): string[] {
  const keys = [`tool:${serverOf(call.tool)}`];
  if (toolOfUnnamedServer(call.tool) !== undefined) keys.push(ON_ANY_SERVER);
  const runs = new Set<RunEffect>();
  for (const effect of effects) {
    keys.push(effect.kind);
    if (discardsOf(effect).length > 0) keys.push(ON_DISCARDS);
    if ("by" in effect && effect.by) runs.add(effect.by);
    if (effect.kind === "run") runs.add(effect);
    else if (effect.kind === "tool") {
      keys.push(`tool:${serverOf(effect.name)}`);
      if (`${call.tool}${effect.name}`.includes("/")) keys.push(ON_SOME_SERVER);
      if (isOfServer(effect.name)) keys.push(ON_SQL);
    } else if (effect.kind === "fetch") keys.push(`fetch:${domainOf(effect.host)}`);
    else if (effect.kind !== "unknown") {
      addPath(keys, effect.path, effect, place);
      if (effect.via !== undefined) addPath(keys, effect.via, effect, place);
    }
  }
  for (const run of runs) addRun(keys, run);
  return keys;
}

function addRun(keys: string[], run: RunEffect): void {
  keys.push("run");
  for (const each of run.passesOptions ? [run, withPassedOptions(run)] : [run]) {
    for (const words of wordingsOf(each)) keys.push(`run:${words[0]}`, `run:${words[0]} ${words[1] ?? ""}`);
    for (const option in each.options) keys.push(`option:${option}`);
    for (const { option } of each.unlisted ?? []) keys.push(`option:${option}`);
  }
  if (run.sql !== undefined) keys.push(ON_SQL);
  if (run.codeFrom) keys.push(ON_FETCHED_CODE);
  if (run.partial) keys.push(ON_UNKNOWN);
}
