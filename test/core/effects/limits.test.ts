import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../../app/core/base/limits.ts";
import { isLiteral } from "../../../app/core/effects/marks.ts";
import { effectsIn, touched } from "./summary.ts";

const isOverLimit = (command: string) => effectsIn(command).some((effect) => effect.overLimit);

describe("a call past a limit is marked, not half read", () => {
  test.each([
    ["length", `echo ${"a".repeat(LIMITS.commandLength)}`],
    ["substitutions", `${"echo $(".repeat(3000)}${")".repeat(3000)}`],
    ["substitutions that only look closed", "$(')' ".repeat(20_000)],
    ["a few open substitutions before much text", `${"$(] ".repeat(100)}${"a b;".repeat(200_000)}`],
    ["substitutions split over lines", "$\\\n(] ".repeat(20_000)],
    ["substitutions in backticks", `\`${"\\$(] ".repeat(20_000)}\``],
    ["heredocs that only look ended", "<<a '\n' ".repeat(30_000)],
    ["subshells", `${"( ".repeat(5000)}a${" )".repeat(5000)}`],
    ["defaults", `echo ${"${a:-".repeat(3000)}${"}".repeat(3000)}`],
    ["wrappers", `${"sudo ".repeat(100)}rm a`],
    ["eval of itself", `a='eval "$a"'; eval "$a"`],
    ["braces", `echo ${"{a,b}".repeat(40)}`],
    ["a doubling variable", `a=ab; ${"a=$a$a; ".repeat(60)}`],
    ["a doubling array", `a=(''); ${'a=("${a[@]}" "${a[@]}"); '.repeat(60)}`],
    [
      "doubling functions",
      `${Array.from({ length: 40 }, (_, n) => `f${n}() { f${n + 1}; f${n + 1}; };`).join(" ")} f0`,
    ],
    ["a doubling inline string", `python -c "a='ab'; ${"a=a+a; ".repeat(60)}"`],
    ["commands", "a;".repeat(200_000)],
  ])("%s", (_name, command) => expect(isOverLimit(command)).toBe(true));
});

describe("large but ordinary calls are read", () => {
  test.each([
    ["a heredoc", `cat > a <<E\n${"a line of $HOME\n".repeat(50_000)}E`],
    ["an inline program", `python <<'E'\n${"x = f(a, [1, 2], 'b')\n".repeat(20_000)}E`],
    ["a script", "mkdir -p a && cp b a/c 2>/dev/null\n".repeat(2_000)],
    [
      "a heredoc with many substitutions",
      `cat > a.js <<'E'\n${"$('#menu').hide(); // and so on\n".repeat(3_000)}E`,
    ],
    ["a long sequence", "touch f{1..1000000}"],
    ["unclosed brackets in a program", `perl -e '${"f(".repeat(5_000)}'`],
  ])("%s", (_name, command) => expect(isOverLimit(command)).toBe(false));

  test("the rounds of a loop that are not followed are unknown", () => {
    expect(touched("for a in {1..99}{1..99}; do rm $a; done")).toMatch(/^delete \/repo\/11, .*, delete\?$/);
  });
});

describe("no input throws, or lets a mark out", () => {
  const spellings = readFileSync(new URL("fixtures/spellings.txt", import.meta.url), "utf8").replaceAll(
    "⏎",
    "\n",
  );
  const lines = spellings.split("\n");
  const piece = fc.oneof(
    fc.constantFrom(...new Set(spellings.split(/\s+/)), "__proto__", "constructor", "\ufdd1", "\0"),
    fc.constantFrom(..."' \" ` \\ $( ${ $(( (( [[ <( ) } ]] { ( | && ; & << <<< > $(x) $x * = \n".split(" ")),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const spliced = fc
    .tuple(fc.constantFrom(...lines), fc.array(fc.tuple(fc.nat(), fc.nat(6), piece), { maxLength: 3 }))
    .map(([line, edits]) =>
      edits.reduce((text, [at, cut, added]) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + added + text.slice(start + cut);
      }, line),
    );
  const numRuns = Number(process.env.TEST_RUNS ?? 3_000);

  function expectSound([tool, ...effects]: ReturnType<typeof effectsIn>) {
    expect(tool.kind).toBe("tool");
    expect(isLiteral(JSON.stringify(effects))).toBe(true);
    // These inputs are small, so only runaway work could reach a limit.
    expect(effects.filter((effect) => effect.overLimit)).toEqual([]);
    for (const { path } of effects.filter((effect) => "path" in effect))
      expect(path).toMatch(/^(\/|[A-Za-z]:)/);
  }

  test("a wildcard in one of tar's options", () => expectSound(effectsIn("tar --extract --f* a.tar")));

  test("shell text", () => {
    const soup = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(" "));
    fc.assert(
      fc.property(fc.oneof(spliced, soup), (command) => expectSound(effectsIn(command))),
      { numRuns },
    );
  }, 120_000);

  test("any arguments to any tool", () => {
    const tool = fc.constantFrom(
      "Bash",
      "Write",
      "MultiEdit",
      "Read",
      "Grep",
      "apply_patch",
      "web_fetch",
      "python",
      "x",
    );
    const key = fc.constantFrom(
      "command",
      "path",
      "content",
      "edits",
      "cwd",
      "url",
      "prompt",
      "glob",
      "code",
    );
    const input = fc.dictionary(key, fc.oneof(fc.jsonValue({ maxDepth: 2 }), spliced));
    fc.assert(
      fc.property(fc.record({ tool, input }), (call) => expectSound(effectsIn(call))),
      { numRuns: numRuns / 3 },
    );
  }, 120_000);
});

test.each([
  ["branches", "if a; then d=x$d; else d=y$d; fi; touch $d\n".repeat(300)],
  [
    "inline loops",
    `node -e "${"for (const p of ['a', 'b', 'c']) {".repeat(40)} fs.rmSync(p) ${"}".repeat(40)}"`,
  ],
  ["globs on downloads", "for i in {1..400}; do curl -o $i.json https://example.com; cat *.txt; done"],
])("many %s lose detail, and are not stopped for their size", (_, command) => {
  expect(isOverLimit(command)).toBe(false);
});
