/** The parsers of inline programs and of patches, on text made from their own tokens. */
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isLiteral } from "../../../app/core/effects/marks.ts";
import { effectsIn, touched } from "./summary.ts";

const soupOf = (tokens: string[]) =>
  fc
    .array(
      fc.oneof(
        { arbitrary: fc.constantFrom(...tokens), weight: 9 },
        { arbitrary: fc.string({ unit: "binary", maxLength: 2 }), weight: 1 },
      ),
      { maxLength: 30, size: "max" },
    )
    .map((pieces) => pieces.join(""));

function expectSound(effects: ReturnType<typeof effectsIn>) {
  expect(isLiteral(JSON.stringify(effects.slice(1)))).toBe(true);
  expect(effects.filter((effect) => effect.overLimit)).toEqual([]);
  for (const { path } of effects.filter((effect) => "path" in effect))
    expect(path).toMatch(/^(\/|[A-Za-z]:)/);
}

const PUNCTUATION = [
  ..."()[]{}'\"`\\/#$@%+=,.;: \n",
  "'''",
  "${",
  "#{",
  "/*",
  "*/",
  "//",
  "=>",
  "'a'",
  '"/b"',
  "x",
  "constructor",
  "__proto__",
];

describe.each([
  [
    "python",
    "os.remove('/first')",
    [
      "import ",
      "from ",
      " as ",
      "os",
      "open(",
      "Path(",
      "os.path.join(",
      "subprocess.run(",
      "f'",
      "r'",
      "def ",
      "cwd=",
    ],
  ],
  [
    "node",
    "fs.unlinkSync('/first')",
    [
      "const ",
      "require(",
      "'fs'",
      "import ",
      " from ",
      "fs.rmSync(",
      "path.join(",
      "execSync(",
      "fetch(",
      ".then(",
    ],
  ],
  [
    "ruby",
    "File.delete('/first')",
    ["File.open(", "FileUtils.rm_rf ", "system ", "Dir.home", "%x(", "%w[", " do ", "|f|", "<<E"],
  ],
  ["perl", "unlink('/first')", ["open(", "my ", "unlink ", "system(", "qx(", "qq{", "s/", "$ENV{", '">>"']],
])("an inline program in %s", (interpreter, deletion, words) => {
  const inline = (code: string) => `${interpreter} <<'END_OF_CODE'\n${code}\nEND_OF_CODE`;
  const soup = soupOf([...PUNCTUATION, ...words]);

  test("is read whatever it holds, and what comes after a statement does not hide it", () => {
    fc.assert(
      fc.property(soup, (code) => {
        expectSound(effectsIn(inline(code)));
        expect(touched(inline(`${deletion};\n${code}`))).toContain("delete /first");
      }),
      { numRuns: 500 },
    );
  });
});

describe("a patch", () => {
  const applying = (patch: string) => ({ tool: "apply_patch", input: { patch } });

  test("is read whatever it holds, and never as touching nothing", () => {
    const markers = ["Begin Patch", "End Patch", "Add File: ", "Update File: ", "Delete File: ", "Move to: "];
    const tokens = [
      ...markers.map((marker) => `\n*** ${marker}`),
      ..."+- \t\r\n/",
      "\n--- ",
      "\n+++ ",
      "\n@@",
      "/dev/null",
      "a/b",
      "..",
    ];
    fc.assert(
      fc.property(soupOf(tokens), (patch) => {
        expectSound(effectsIn(applying(patch)));
        expect(touched(applying(patch))).not.toBe("");
      }),
      { numRuns: 1_000 },
    );
  });

  test("gives back the files and the text that it was made from, with either line ending", () => {
    const line = fc.oneof(
      fc.stringMatching(/^[ -~]{0,12}$/),
      fc.constantFrom("*** Delete File: x", "++ b/x", "*** End Patch"),
    );
    const files = fc.array(fc.tuple(fc.stringMatching(/^[a-z]+( [a-z]+)?$/), fc.array(line)), {
      minLength: 1,
    });
    fc.assert(
      fc.property(files, fc.constantFrom("\n", "\r\n"), (added, newline) => {
        const body = added.flatMap(([name, lines]) => [
          `*** Add File: ${name}`,
          ...lines.map((each) => `+${each}`),
        ]);
        const [, ...effects] = effectsIn(
          applying(["*** Begin Patch", ...body, "*** End Patch"].join(newline)),
        );
        expect(effects.map(({ kind, path, content }) => [kind, path, content.text])).toEqual(
          added.map(([name, lines]) => ["write", `/repo/${name}`, lines.map((each) => `${each}\n`).join("")]),
        );
      }),
    );
  });
});
