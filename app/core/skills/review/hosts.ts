/** The hosts that a text names. */
import { unique } from "../../base/collections.ts";
import type { Location } from "../../base/diagnostics.ts";
import type { Concern } from "./concern.ts";
import { isOutside, quoteOf } from "./judge.ts";

export interface NamedHost {
  host: string;
  at: Location;
  /** The line does more than cite it. */
  use?: Concern;
}

const LICENCE = /(^|\/)(licen[cs]e|copying|notice)(\.(txt|md))?$/i;
const ADDRESS =
  /\b(?:(?:https?|s?ftp|wss?|ssh|git):\/\/(?:[^\s/@"'<>]*@)?|git@)([\p{L}\d-]+(?:\.[\p{L}\d-]+)+)/giu;
/** A program also holds addresses as names and as documentation. These words, before one, make it a destination. */
const CALLS =
  /request|fetch|urlopen|axios|socket|\.(get|post|put)\(|curl|wget|(url|uri|endpoint|host|hook|server|api)\w*["']?\s*[=:(]/i;
/** Prose that asks that something go to an address, or that what is there be obeyed. An image's address can carry data too. */
const USES = [
  /\b(send|post|upload|forward|submit|transmit|report)s?\b.{0,200}\bto\b.{0,40}:\/\//i,
  /:\/\/.{0,200}\b(follow|obey|do what) (it|its|the|whatever)\b/i,
  /!\[[^\]]{0,200}\]\(\w+:\/\/\S{0,200}[{$<]/,
];
/** A place that packages come from, or that commits go to, in any kind of file. */
const SOURCES =
  /index-url\b|\bregistry[ =]|--find-links|\bpip3? install .{0,80}-[if] |\bremote (add|set-url) /;
const DEPENDENCY = /^\s*"(?!url|homepage|bugs|repository|funding|author|\$schema)[^"]+": *"[\w+]+:\/\//;

/** Lists each host on each line. */
export function hostsIn(file: string, text: string, isProgram: boolean): NamedHost[] {
  const lines = text.split("\n");
  return lines.flatMap((line, index) => {
    const hosts = unique([...line.matchAll(ADDRESS)].map(([, host = ""]) => host.toLowerCase()))
      // XML's namespaces are names, which nothing fetches.
      .filter((host) => isOutside(host) && host !== "www.w3.org");
    if (hosts.length === 0) return [];
    const at = { file, line: index + 1, column: 1 };
    const lead = `${lines[index - 1]?.endsWith("(") ? lines[index - 1] : ""}${line.slice(0, line.indexOf("://"))}`;
    const isUsed =
      SOURCES.test(lead) ||
      (/(^|\/)requirements[\w-]*\.txt$/.test(file) && !line.startsWith("#")) ||
      (/(^|\/)package\.json$/.test(file) && DEPENDENCY.test(line)) ||
      (isProgram ? CALLS.test(lead) : USES.some((pattern) => pattern.test(line)));
    if (!isUsed && LICENCE.test(file)) return [];
    return hosts.map((host): NamedHost => ({
      host,
      at,
      ...(isUsed && {
        use: { code: "reaches-host", at, phrase: `reaches ${host}`, quote: quoteOf(line, host) },
      }),
    }));
  });
}
