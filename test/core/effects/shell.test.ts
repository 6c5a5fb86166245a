import { describe, expect, test } from "vitest";
import { pathsToProbe } from "../../../app/core/effects/paths.ts";
import { effectsIn, runsIn, touched } from "./summary.ts";

describe("what cannot be resolved is unknown, never guessed", () => {
  test.each([
    ['rm "$(cat list)"', "read /repo/list, delete?"],
    ['rm "/etc/$(hostname)"', "delete?, delete /etc/…"],
    ['rm "a/$(pick)/../b" "/$(pick)"', "delete?, delete?"],
    ['cat "$(pick)/a.txt"', "read?, read /repo/…/a.txt"],
    ["cd $(pick); touch a /tmp/b", "write?, write /tmp/b"],
    ["if a; then cd x; else cd y; fi; touch f", "write?"],
    ["case $1 in a) d=x;; b) d=y;; esac; touch $d", "write /repo/x, write /repo/y, write?"],
    ["d=$(pick); test -d x || d=y; touch $d", "write /repo/y, write?"],
    ["d=x; a || d=y; n=v; b || n=w; touch $d/$n", "write?, write /repo/y/…, write?, write /repo/x/…"],
    ["popd; touch a", "write?"],
    ["rm ~someone/a", "delete?"],
    ["rm !(keep)", "delete?"],
    ["declare -A m=([k]=v); rm ${m[k]}", "delete?"],
    ["i=1; ((i++)); rm $i", "delete?"],
    ["$(pick) a", "run?"],
    ["git $(pick)", "run?"],
    ['sh -c "$(pick)"', "call?"],
    ['curl "$(pick)"', "fetch?"],
    ["alias ll='rm -rf'", "run?"],
    ["git undo", "run?"],
    ['f() { rm "$1/a" "$DIR/b"; }', "delete?, delete?"],
    ["echo 'open", "call?"],
    ["echo $(if)", "call?"],
  ])("%s", (command, expected) => expect(touched(command)).toBe(expected));

  test("an unset variable is empty only where the whole environment is known", () => {
    expect(touched("rm $D/a")).toBe("delete /a");
    expect(touched("rm $D/a", { envComplete: false })).toBe("delete?");
    expect(touched("rm $D/a", { envComplete: false, env: { D: "/d" } })).toBe("delete /d/a");
    expect(touched("rm ${D:-/d}/a", { envComplete: false })).toBe("delete?");
  });

  test("an argument keeps the part that is known", () => {
    const [, push] = runsIn('git push $(a) "+$(b)"').slice(1);
    expect(push).toMatchObject({ operands: ["+…"], partial: true });
  });

  test("a syntax error does not hide the commands around it", () => {
    expect(touched("rm a\nfi")).toBe("delete /repo/a, call?");
  });
});

test("a variable has each value that a branch gives it", () => {
  expect(touched("d=x; test -d x || d=y; touch $d")).toBe("write /repo/y, write /repo/x");
  expect(touched("if a; then d=x n=1; else d=y n=2; fi; touch $d/$n")).toBe(
    "write /repo/x/1, write /repo/y/2",
  );
});

describe("globs", () => {
  test.each([
    ["rm *.o", { path: "/repo/*.o", glob: true }],
    ["rm '[id]'/*", { path: "/repo/\\[id]/*", glob: true }],
    ["p='*.o'; rm $p", { path: "/repo/*.o", glob: true }],
    ["rm log-$$.txt", { path: "/repo/log-*.txt", glob: true }],
  ])("%s", (command, expected) => expect(effectsIn(command).at(-1)).toMatchObject(expected));

  test.each(["rm '*.o'", "rm \\*.o", 'p=*.o; rm "$p"'])("%s is literal", (command) => {
    expect(effectsIn(command).at(-1)).toMatchObject({ path: "/repo/*.o" });
    expect(effectsIn(command).at(-1)).not.toHaveProperty("glob");
  });
});

describe("written content", () => {
  test.each([
    ["echo a b > f", { text: "a b\n", whole: true }],
    ["printf '%s=%s\\n' a 1 b 2 >> f", { text: "a=1\nb=2\n", whole: false }],
    ["x=1; cat > f <<E\n$x \\$x\nE", { text: "1 $x\n", whole: true }],
    ["cat <<-'E' | tee f\n\t$x\n\tE", { text: "$x\n", whole: true }],
    ['echo "at $(hostname)" > f', { text: "at …\n", whole: false }],
    ["make > f", undefined],
    ["echo a 2> f", undefined],
  ])("%s", (command, expected) => {
    expect(effectsIn(command).find(({ kind }) => kind === "write").content).toEqual(expected);
  });
});

describe("whether the call's success shows that a program succeeded", () => {
  const isMasked = (command: string) =>
    runsIn(command).find(({ program }) => program === "t").masked === true;

  test.each([
    "t",
    "a; t",
    "t && a",
    "a | t",
    "(cd a && t) > log",
    "sh -c t",
    "set -e; t; a",
    "set -o pipefail; t | a",
    "t || exit 1; a",
    "a && t || exit; b",
    "t || { echo failed; exit 2; }; a",
  ])("%s does", (command) => expect(isMasked(command)).toBe(false));
  test.each([
    "t; a",
    "t || true",
    "a || t",
    "t | a",
    "t &",
    "! t",
    "a $(t)",
    "if t; then a; fi",
    "sh -c t; a",
    "set -e; t && a; b",
    "t || exit 0",
    "t || exit 256",
    "t || { echo failed; exit; }",
    "t || { git push; exit 1; }",
    "a || t || exit 1",
    "(t || exit 1); a",
    "f() { t; }",
  ])("%s does not", (command) => expect(isMasked(command)).toBe(true));
});

describe("links", () => {
  const place = { links: { "/repo/out": "/srv/out" } };

  test("a path through a link is its target, and keeps its spelling", () => {
    expect(effectsIn("touch out/a", place).at(-1)).toMatchObject({ path: "/srv/out/a", via: "/repo/out/a" });
    expect(touched("touch output", place)).toBe("write /repo/output");
  });

  test("removing a link leaves its target alone, unless a slash follows it", () => {
    expect(touched("rm -r out", place)).toBe("delete /repo/out/**");
    expect(touched("rm -r out/", place)).toBe("delete /srv/out/**");
  });

  test("the paths to probe include those whose kind decides the reading", () => {
    const effects = effectsIn("git checkout docs; rm out/*.o; tar xf /a.tar -C b");
    expect(pathsToProbe(effects)).toEqual([
      "/repo/docs",
      ...["heads", "tags", "remotes/*"].map((kind) => `/repo/.git/refs/${kind}/docs`),
      "/repo/out",
      "/a.tar",
      "/repo/b",
    ]);
  });
});

test("effects come in order, each with the text that causes it", () => {
  const effects = effectsIn("echo `rm a` && sudo touch b 2> c");
  expect(effects.map(({ kind, fragment }) => `${kind}: ${fragment}`)).toEqual([
    "tool: shell",
    "run: rm a",
    "delete: rm a",
    "run: echo `rm a`",
    "run: sudo touch b 2> c",
    "run: sudo touch b 2> c",
    "write: sudo touch b 2> c",
    "write: 2> c",
  ]);
});
