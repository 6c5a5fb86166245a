/** The message of a commit, tag, pull request, issue, release or comment, however Git or gh is given it. */
import type { Message } from "../effect.ts";
import { isStdin, locate } from "../emit.ts";
import { ELLIPSIS, UNKNOWN, isKnown, isLiteral, shown } from "../marks.ts";
import type { Stream } from "../flow.ts";
import type { Invocation } from "./invocation.ts";

/** Among more arguments than this, none is traced to a file, so that the work stays linear. */
const MAX_ARGUMENTS = 200;

const isOnlyUnknown = (args: string[]): boolean =>
  args.length <= MAX_ARGUMENTS && args.filter((arg) => !isKnown(arg)).length < 2;

/** Turns a value into parts. In `"$(cat notes)"`, what is unknown is the text of that file. */
function partsOf({ reading }: Invocation, value: string, source: Stream, args: string[]): Message {
  if (isKnown(value)) return [shown(value)];
  const [start = "", end = "", ...more] = value.split(UNKNOWN);
  const isAlone = more.length === 0 && isKnown(start + end) && isOnlyUnknown(args);
  const file = isAlone ? reading.flow.onlyFileIn(source, reading) : undefined;
  if (file !== undefined) return [shown(start), { file }, shown(end)];
  return [shown(value), null];
}

function fromFile(call: Invocation, name: string): Message {
  const { flow, pipes } = call.reading;
  const piped = isStdin(name) ? call.stdin : pipes.get(name);
  if (piped !== undefined) return partsOf(call, piped, isStdin(name) ? flow.now.input : [], []);
  const file = locate(call, name);
  return isLiteral(file) && call.reading.containers === 0 ? [{ file }] : [ELLIPSIS, null];
}

const fromValue = (call: Invocation, value: string): Message =>
  partsOf(call, value, call.reading.flow.now.words, call.args);

const joined = (parts: Message[], between: string): Message =>
  parts.flatMap((part, at) => (at > 0 ? [between, ...part] : part));

/** Notes the paragraphs on the run. If it has none and `isNeeded`, an editor, a template or a commit supplies them. */
function note({ run }: Invocation, paragraphs: Message[], isNeeded: boolean, trailers: Message[] = []): void {
  const body = paragraphs.length === 0 && isNeeded ? [[ELLIPSIS, null]] : paragraphs;
  const all = trailers.length > 0 ? [...body, joined(trailers, "\n")] : body;
  if (all.length > 0) run.message = joined(all, "\n\n");
}

/** Notes the message that a Git command would record. */
export function noteGitMessage(call: Invocation): void {
  const [name = ""] = call.run.subcommand;
  if (!/^(commit|tag|merge)$/.test(name)) return;
  const paragraphs = [
    ...call.values("-m", "--message").map((value) => fromValue(call, value)),
    ...call.values("-F", "--file").map((file) => fromFile(call, file)),
  ];
  // Git writes the subject of these itself.
  if (name === "commit" && call.has("--fixup", "--squash")) paragraphs.unshift([ELLIPSIS, null]);
  const signed = call.has("--signoff") || (name === "commit" && call.has("-s"));
  const trailers = [...(signed ? [`Signed-off-by: ${ELLIPSIS}`] : []), ...call.values("--trailer")].map(
    (trailer) => fromValue(call, trailer.replace(/^([\w-]+) *[=:] */, "$1: ")),
  );
  note(call, paragraphs, name !== "tag" || call.has("-a", "--annotate", "-s", "--sign"), trailers);
}

const API_FIELD = /^(?:(?:commit_)?title|(?:commit_)?message|body|comments\[\]\[body\])=/;

/** Notes the title and body that a gh command would post. */
export function noteGhMessage(call: Invocation): void {
  const [kind = "", verb = ""] = call.run.subcommand;
  if (kind === "api") return noteRequestMessage(call);
  if (!/^(pr|issue|release)$/.test(kind) || !/^(create|edit|comment|review|merge|close|reopen)$/.test(verb))
    return;
  const given = (...options: string[]): Message[] =>
    call
      .values(...options)
      .slice(-1)
      .map((value) => fromValue(call, value));
  const title = given("-t", "--title", "--subject");
  const body = [
    ...given("-b", "--body", "-n", "--notes", "-c", "--comment"),
    ...call
      .values("-F", "--body-file", "--notes-file")
      .slice(-1)
      .map((file) => fromFile(call, file)),
  ];
  const isFilled = verb === "create" && call.run.flags.some((flag) => /^(-f|--fill.*)$/.test(flag));
  const filled = (parts: Message[]): Message[] =>
    isFilled && parts.length === 0 ? [[ELLIPSIS, null]] : parts;
  note(call, [...filled(title), ...filled(body)], verb === "create" || verb === "comment");
}

function noteRequestMessage(call: Invocation): void {
  const typed = new Set(call.values("-F", "--field"));
  const given = [...call.values("-f", "--raw-field"), ...typed];
  // The rest came in a JSON body.
  const fields = [...given, ...(call.run.options["--field"]?.slice(given.length) ?? [])]
    .filter((field) => API_FIELD.test(field))
    .sort((a, b) => Number(/^\w*title/.test(b)) - Number(/^\w*title/.test(a)));
  const paragraphs = fields.map((field) => {
    const value = field.slice(field.indexOf("=") + 1);
    return typed.has(field) && value.startsWith("@")
      ? fromFile(call, value.slice(1))
      : fromValue(call, value);
  });
  note(call, paragraphs, call.has("--input"));
}
