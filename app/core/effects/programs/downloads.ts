import { emitFetch, emitPath, isStdin } from "../emit.ts";
import { ELLIPSIS, FETCHED, UNKNOWN, isKnown, shown } from "../marks.ts";
import type { Handler, Invocation } from "./invocation.ts";

const isStdout = (path: string): boolean => path === "-" || path === "/dev/stdout";

/** The name under which a download is saved when none is given. */
function remoteName(url: string): string {
  const [address = ""] = url.replace(/^\w+:\/\//, "").split(/[?#\ufdd4]/, 1);
  const name = address.includes("/") ? address.slice(address.lastIndexOf("/") + 1) : "";
  return isKnown(address.slice(address.lastIndexOf("/") + 1)) ? shown(name) || "index.html" : ELLIPSIS;
}

/** The files that curl sends: `-d @file`, `-F name=@file`, `--data-urlencode name@file` and their kin. */
function uploads(call: Invocation): string[] {
  const matching = (pattern: RegExp, ...options: string[]): string[] =>
    call.values(...options).flatMap((value) => pattern.exec(value)?.[1] ?? []);
  return [
    ...matching(/^@(.+)/s, "-d", "--data", "--data-binary", "--data-ascii", "--json", "-H", "--header"),
    ...matching(/^[^=@]*@(.+)/s, "--data-urlencode"),
    ...matching(/^[^=]*=[@<]"?([^;"]+)/, "-F", "--form"),
  ];
}

const curl: Handler = (call) => {
  // The shell leaves the tilde in `@~/file` alone, but which file is meant is plain.
  const sent = uploads(call).map((file) => file.replace(/^~(?=\/)/, () => call.reading.place.home));
  for (const file of sent) if (!isStdin(file)) emitPath(call, "read", file);
  const outputs = call.values("-o", "--output");
  const folder = call.values("--output-dir").at(-1);
  const keepsName = call.has("-O", "--remote-name", "--remote-name-all");
  let printed = call.has("-w", "--write-out") ? UNKNOWN : "";
  for (const [index, url] of [...call.operands, ...call.values("--url")].entries()) {
    emitFetch(call, url);
    const text = /^file:/i.test(url) ? UNKNOWN : FETCHED;
    const file = outputs[index] ?? (keepsName ? remoteName(url) : "-");
    if (isStdout(file)) printed = text;
    else emitPath(call, "write", folder ? `${folder}/${file}` : file, { text });
  }
  return printed;
};

const wget: Handler = (call) => {
  for (const url of call.operands) emitFetch(call, url);
  if (call.has("--spider")) return "";
  const document = call.values("-O", "--output-document").at(-1);
  if (document !== undefined && isStdout(document)) return FETCHED;
  const folder = call.values("-P", "--directory-prefix").at(-1) ?? ".";
  const files =
    document === undefined ? call.operands.map((url) => `${folder}/${remoteName(url)}`) : [document];
  for (const file of files) emitPath(call, "write", file, { text: FETCHED });
  return "";
};

export const DOWNLOAD_HANDLERS: Record<string, Handler> = { curl, wget };
