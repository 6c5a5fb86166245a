import fc from "fast-check";
import { expect, test } from "vitest";
import { changeDigest } from "../../../app/core/changes/digest.ts";
import { mergeLines } from "../../../app/core/changes/merge-lines.ts";
import { mergeFiles } from "../../../app/core/changes/merge.ts";
import { changedPaths, fileOf } from "../../../app/core/records/files.ts";
import { filesOf } from "../../support/records.ts";

const merged = (...texts) => mergeLines(...texts.map((text) => Buffer.from(text)))?.toString();

test.each([
  ["lines apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
  ["the same edit on both sides", "a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"],
  ["CRLF, accents and no final newline", "é\r\nb\r\nc", "è\r\nb\r\nc", "é\r\nb\r\nç", "è\r\nb\r\nç"],
  ["the same line", "a\n", "b\n", "c\n", undefined],
  ["neighbouring lines", "a\nb\n", "A\nb\n", "a\nB\n", undefined],
  ["two additions in one place", "a\n", "a\nb\n", "a\nc\n", undefined],
  ["binary content", "\0\nb\nc\n", "\0\0\nb\nc\n", "\0\nb\nC\n", undefined],
])("merging %s", (_name, ancestor, ours, theirs, expected) => {
  expect(merged(ancestor, ours, theirs)).toBe(expected);
});

test("a side that changed nothing gives way, and the order of the sides does not matter", () => {
  const text = fc.array(fc.constantFrom("a\n", "b\n", "c\n", "d\n")).map((lines) => lines.join(""));
  fc.assert(
    fc.property(text, text, text, (ancestor, ours, theirs) => {
      expect(merged(ancestor, ancestor, theirs)).toBe(theirs);
      expect(merged(ancestor, ours, theirs)).toBe(merged(ancestor, theirs, ours));
    }),
  );
});

test.each([
  ["edited and removed", { a: "1" }, { a: "2" }, {}],
  ["removed and edited", { a: "1" }, {}, { a: "2" }],
  ["added twice", {}, { a: "1" }, { a: "2" }],
  ["a file and a folder", {}, { a: "1" }, { "a/b": "2" }],
])("a file is in conflict when %s", (_name, ...trees) => {
  expect(mergeFiles(...trees.map(filesOf)).conflicts).toEqual(["a"]);
});

const contents = (...paths) => fc.dictionary(fc.constantFrom(...paths), fc.constantFrom("x", "y", "z", null));
const digestOf = (ancestor, base, head) => {
  const { files, conflicts } = mergeFiles(filesOf(ancestor), filesOf(base), filesOf(head));
  return changeDigest(filesOf(base), files, conflicts);
};

test("the digest survives a push to other files of the base, and a rebase onto it", () => {
  fc.assert(
    fc.property(
      contents("a", "b", "c", "d"),
      contents("a", "b"),
      contents("c", "d"),
      (start, change, push) => {
        const [head, moved] = [
          { ...start, ...change },
          { ...start, ...push },
        ];
        const approved = digestOf(start, start, head);
        expect(digestOf(start, moved, head)).toBe(approved);
        expect(digestOf(moved, moved, { ...moved, ...change })).toBe(approved);
      },
    ),
  );
});

test("two heads have one digest exactly when they have the same files", () => {
  fc.assert(
    fc.property(contents("a", "b"), contents("a", "b"), contents("a", "b"), (base, one, other) => {
      const same = changedPaths(filesOf(one), filesOf(other)).length === 0;
      expect(digestOf(base, base, one) === digestOf(base, base, other)).toBe(same);
    }),
  );
});

test("a rebase over an edit to the same file gives the digest of the reviewed commit", () => {
  const [start, base, reviewed, rebased] = ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"].map(
    (file) => ({ file }),
  );
  expect(digestOf(start, base, reviewed)).toBe(digestOf(base, base, rebased));
});

test("a file's mode is part of the digest", () => {
  const as = (mode) => changeDigest(new Map(), new Map([["a", fileOf("x", mode)]]));
  expect(new Set(["file", "executable", "symlink"].map(as)).size).toBe(3);
});
