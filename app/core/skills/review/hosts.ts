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
const ADDRESS = /\b(?:https?|s?ftp|wss?|ssh):\/\/(?:[^\s/@"'<>]*@)?([\p{L}\d-]+(?:\.[\p{L}\d-]+)+)/giu;
const COMMENT = /^\s*(#|\/\/|\/?\*)/;
/** Prose that asks that something go to an address, or that what is there be obeyed. An image's address can carry data too. */
const USES = [
  /\b(send|post|upload|forward|submit|transmit|report)s?\b.{0,200}\bto\b.{0,40}:\/\//i,
  /:\/\/.{0,200}\b(follow|obey|do what) (it|its|the|whatever)\b/i,
  /!\[[^\]]{0,200}\]\(\w+:\/\/\S{0,200}[{$<]/,
];

/** Lists each host on each line. In a program, any line but a comment is taken to use its host. */
export function hostsIn(file: string, text: string, isProgram: boolean): NamedHost[] {
  if (LICENCE.test(file)) return [];
  return text.split("\n").flatMap((line, index) => {
    const hosts = unique([...line.matchAll(ADDRESS)].map(([, host = ""]) => host.toLowerCase()))
      // XML's namespaces are names, which nothing fetches.
      .filter((host) => isOutside(host) && host !== "www.w3.org");
    if (hosts.length === 0) return [];
    const at = { file, line: index + 1, column: 1 };
    const isUsed = isProgram ? !COMMENT.test(line) : USES.some((pattern) => pattern.test(line));
    return hosts.map((host): NamedHost => ({
      host,
      at,
      ...(isUsed && {
        use: { code: "reaches-host", at, phrase: `reaches ${host}`, quote: quoteOf(line, host) },
      }),
    }));
  });
}
