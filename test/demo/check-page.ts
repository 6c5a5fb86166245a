const ROW = /^\| (\S+) \| `(\w+)` \| (.*) \|$/gm;

/** A check's Markdown as a reviewer would take it in: roughly its text, and which checks held. */
export function readCheckPage(markdown: string) {
  const rows = [...markdown.matchAll(ROW)].map(([, mark, id, reason]) => ({ mark, id, reason }));
  const marked = (...marks: string[]) => rows.filter(({ mark }) => marks.includes(mark)).map(({ id }) => id);
  const skipped = marked("➖");
  const table = [
    ...rows
      .filter(({ id }) => !skipped.includes(id))
      .map(({ mark, id, reason }) => `  ${mark} ${id}: ${reason}`),
    ...(skipped.length > 0 ? [`  ➖ Nothing to check: ${skipped.join(", ")}.`] : []),
  ];
  const prose = markdown
    .replaceAll(/^\|.*\n/gm, "")
    .replaceAll(/^#### (.*)\n\n/gm, "$1\n")
    .replace(/^### /, "")
    .replaceAll(
      /^( *)- (.*)/gm,
      (_item, indent, text) => `${indent}  ${text.replaceAll("<br>", `\n${indent}     `)}`,
    );
  return {
    text: (prose + table.join("\n")).replaceAll(/\\(.)|`/g, "$1"),
    passed: marked("✅", "⚠️"),
    failed: marked("❌"),
  };
}
