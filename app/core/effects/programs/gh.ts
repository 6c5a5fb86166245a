import { emitPath, isStdin } from "../emit.ts";
import { isKnown, shown } from "../marks.ts";
import type { Handler, Invocation } from "./invocation.ts";

/** The text fields of a JSON body that is given on standard input. */
function pipedFields(call: Invocation): string[] {
  if (!call.values("--input").some(isStdin)) return [];
  try {
    return Object.entries(JSON.parse(call.stdin) as object).flatMap(([name, value]) =>
      typeof value === "string" ? `${name}=${value}` : [],
    );
  } catch {
    // It is only known at run time, or gh will refuse it.
    return [];
  }
}

/** Fills in what `gh api` leaves implicit: the method, every field under `--field`, and a bare endpoint. */
function normaliseRequest(call: Invocation): void {
  const { run } = call;
  const sendsBody = call.has("-f", "--raw-field", "-F", "--field", "--input");
  const method = call.values("-X", "--method").at(-1)?.replace(/^=/, "") ?? (sendsBody ? "POST" : "GET");
  run.options["--method"] = [shown(method).toUpperCase()];
  if (run.options["-X"]) run.options["-X"] = run.options["--method"];
  if (run.operands[0]) run.operands[0] = run.operands[0].replace(/^(https?:\/\/[^/]+(\/api\/v3)?)?\//, "");
  const fields = [...call.values("-f", "--raw-field", "-F", "--field"), ...pipedFields(call)];
  if (fields.length > 0) run.options["--field"] = fields.map(shown);
  for (const field of call.values("-F", "--field")) {
    const [, file] = /^[^=]*=@(.+)/s.exec(field) ?? [];
    if (file && !isStdin(file)) emitPath(call, "read", file);
  }
}

/** However the text of a comment is given, it ends up in the option `--body`. */
function normaliseBody(call: Invocation): void {
  const piped =
    call.values("-F", "--body-file").some(isStdin) && isKnown(call.stdin) ? [call.stdin.trim()] : [];
  const bodies = [...call.values("-b", "--body"), ...piped];
  if (bodies.length > 0) call.run.options["--body"] = bodies.map(shown);
}

export const gh: Handler = (call) => {
  if (call.run.subcommand[0] === "api") normaliseRequest(call);
  else normaliseBody(call);
};
