import { parseJson } from "../../base/json.ts";
import { emitPath, isStdin, locate, textWrittenTo } from "../emit.ts";
import { ELLIPSIS, FETCHED, shown } from "../marks.ts";
import { readDiscards } from "./git-discards.ts";
import { topLevel } from "./git.ts";
import type { Handler, Invocation } from "./invocation.ts";
import { noteGhMessage } from "./messages.ts";

/** The text of a file or of standard input, unless the call shows none of it. */
function bodyFromFile(call: Invocation, file: string | undefined): string | undefined {
  if (file === undefined) return undefined;
  const text = shown(isStdin(file) ? call.stdin : textWrittenTo(call, file)).trim();
  return text === ELLIPSIS || text === "" ? undefined : text;
}

/** The text fields of a JSON body. */
function inputFields(call: Invocation): string[] {
  const body = bodyFromFile(call, call.values("--input").at(-1));
  if (body === undefined) return [];
  // What is not JSON is only known at run time, or gh will refuse it.
  return Object.entries(parseJson(body) ?? {}).flatMap(([name, value]) =>
    typeof value === "string" ? `${name}=${value}` : [],
  );
}

/** `name=@file` takes its value from the file. */
function typedField(call: Invocation, field: string): string {
  const [, name, file] = /^([^=]*)=@(.+)/s.exec(field) ?? [];
  if (file && !isStdin(file)) emitPath(call, "read", file);
  const text = bodyFromFile(call, file);
  return text === undefined ? field : `${name}=${text}`;
}

/** Fills in what `gh api` leaves implicit: the method, every field under `--field`, and a bare endpoint. */
function normaliseRequest(call: Invocation): void {
  const { run } = call;
  const sendsBody = call.has("-f", "--raw-field", "-F", "--field", "--input");
  const method = call.values("-X", "--method").at(-1)?.replace(/^=/, "") ?? (sendsBody ? "POST" : "GET");
  run.options["--method"] = [shown(method).toUpperCase()];
  if (run.options["-X"]) run.options["-X"] = run.options["--method"];
  if (run.operands[0]) run.operands[0] = run.operands[0].replace(/^(https?:\/\/[^/]+(\/api\/v3)?)?\//, "");
  const typed = call.values("-F", "--field").map((field) => typedField(call, field));
  const fields = [...call.values("-f", "--raw-field"), ...typed, ...inputFields(call)];
  if (fields.length > 0) run.options["--field"] = fields.map(shown);
}

/** However the text of a comment is given, it ends up in the option `--body`. */
function normaliseBody(call: Invocation): void {
  const filed = call.values("-F", "--body-file").flatMap((file) => bodyFromFile(call, file) ?? []);
  const bodies = [...call.values("-b", "--body"), ...filed];
  if (bodies.length > 0) call.run.options["--body"] = bodies.map(shown);
}

export const gh: Handler = (call) => {
  readDiscards(call, topLevel(call));
  if (call.run.subcommand[0] === "api") normaliseRequest(call);
  else normaliseBody(call);
  noteGhMessage(call);
  const name = call.run.subcommand.join(" ");
  if (name === "release download") {
    const [file] = call.values("-O", "--output");
    const folder = call.values("-D", "--dir").at(-1) ?? ".";
    if (file === "-") return FETCHED;
    for (const each of file ? [file] : call.values("-p", "--pattern").map((asset) => `${folder}/${asset}`))
      call.reading.downloads.add(locate(call, each));
  }
  return name === "api" || name === "gist view" ? FETCHED : undefined;
};
