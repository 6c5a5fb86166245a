import { Document, isNode, isScalar, isSeq, parseDocument, Scalar, visit, YAMLSeq } from "yaml";
import type * as z from "zod";
import { ThymusError } from "../base/errors.ts";
import { sameJson } from "../base/json.ts";
import { decodeLossy } from "../base/text.ts";
import type { TreeFile } from "./files.ts";
import { KINDS, type RecordKind } from "./kinds.ts";
import { readYaml } from "./yaml-source.ts";

const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/** Writes a new record. Its first line points editors at the schemas that `init` copies into `.thymus/`. */
export function renderRecord<Kind extends RecordKind>(
  kind: Kind,
  record: z.input<(typeof KINDS)[Kind]["schema"]>,
): string {
  const document = new Document(record, { aliasDuplicateObjects: false });
  visit(document, {
    Seq(_key, list) {
      const words = list.items.map((item) => (isScalar(item) ? String(item.value) : " "));
      list.flow = words.join(", ").length <= 60 && !words.some((word) => /\s/.test(word));
    },
  });
  const schema = `${"../".repeat(KINDS[kind].depth) || "./"}schemas/${kind}.schema.json`;
  return `# yaml-language-server: $schema=${schema}\n${document.toString(STYLE)}`;
}

/** Returns the file after `edit`, with its comments, order of keys and line endings kept. */
export function editRecord(file: TreeFile, edit: (document: Document) => void, path = "record"): string {
  const source = readYaml(path, file);
  if (Array.isArray(source)) {
    throw new ThymusError(`Cannot edit ${path}: it is not valid YAML.`, "Fix it first.", {
      diagnostics: source,
    });
  }
  keepAsTyped(source.document);
  edit(source.document);
  const original = decodeLossy(file.read());
  const text = withSpacingOf(original, source.document.toString(STYLE));
  return original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

/** Printing a document respaces its brackets and comments, which would put lines that nobody changed in the diff. */
function withSpacingOf(original: string, printed: string): string {
  const keyOf = (line: string): string => line.replace(/(?<=\S) +/g, "");
  const typed = new Map(original.split(/\r?\n/).map((line) => [keyOf(line), line]));
  const respaced = printed
    .split("\n")
    .map((line) => typed.get(keyOf(line)) ?? line)
    .join("\n");
  // Inside a value a space can matter.
  const reread = parseDocument(respaced);
  return reread.errors.length === 0 && sameJson(reread.toJS(), parseDocument(printed).toJS())
    ? respaced
    : printed;
}

/** Adds to a list in a document, whether the list is there, missing or written as a single value. */
export function appendTo(document: Document, field: readonly (string | number)[], ...items: unknown[]): void {
  for (let depth = 1; depth < field.length; depth++) {
    const parent = field.slice(0, depth);
    if (isScalar(document.getIn(parent, true))) document.setIn(parent, document.createNode({}));
  }
  const present: unknown = document.getIn(field, true);
  const list = isSeq(present) ? present : new YAMLSeq();
  if (list !== present) {
    if (isNode(present) && !(isScalar(present) && present.value === null)) list.add(present);
    document.setIn(field, list);
  }
  if (list.items.length === 0) list.flow = false;
  for (const item of items) list.add(document.createNode(item));
}

/** An id such as `007` or a hash such as `12e4…` is text to thymus, and must not be rewritten as a number. */
function keepAsTyped(document: Document): void {
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value !== "number" || scalar.source === undefined) return;
      if (String(scalar.value) === scalar.source) return;
      scalar.value = scalar.source;
      scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
}
