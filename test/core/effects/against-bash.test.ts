/**
 * Generated scripts are run by real bash, in an empty folder and with no PATH. They hold only builtins and
 * `report`, a function that prints where it ran and with what. Our reading must give the same reports.
 * Every command succeeds, because our reading counts both sides of `&&` as run.
 */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { effectsIn } from "./summary.ts";

const [BASH, MAJOR] = (
  spawnSync("bash", ["-c", 'echo "$BASH $BASH_VERSINFO"'], { encoding: "utf8" }).stdout ?? ""
).split(" ");

const oneOf = (text: string) => fc.constantFrom(...text.trim().split(/ {2,}|\n */));
const joined = (item: fc.Arbitrary<string>, maxLength: number, separator: string) =>
  fc.array(item, { minLength: 1, maxLength }).map((items) => items.join(separator));
const quoted = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

const expansion = oneOf(`
  \${a}  \${b}  \${unset}  $1  \${2}  $@  $*  $#  \${HOME}  \${PWD}  \${list[@]}  \${list[*]}  \${list[1]}  \${#list[@]}
  \${a:-d e}  \${unset:-"d e"}  \${b-d}  \${a:+y}  \${unset+y}  \${a%.*}  \${a%%[./]*}  \${a#*/}  \${a##*.}  \${b%?}
  \${a/x/y}  \${a//./_}  \${a/#x/}  \${a/%gz/z}  \${a:1}  \${a:1:2}  \${a: -2}  \${#a}  \${a^^}  \${b^}  \${@:2}  \${list[@]:1}
  \${list[@]%b}  $(echo p "$a")  $(printf '%s-' q $b)  \`echo r\`  $(pwd)  $(cd "$HOME/d"; pwd)`);

const part = fc.oneof(
  oneOf(
    `x  y/z  .  :  \\"  \\$a  \\\\  \\ x  ''  ""  'p q'  '$a'  '"'  "'"  "\\$a\\x"  $'t\\tu'  '~'  "{a,b}"  \\{a,b}`,
  ),
  oneOf(`{a,b}  {a,}  {1..3}  {08..10}  {c..a}  {a,{b,c}d}  {"a b",\${b}}`),
  expansion,
  expansion.map((text) => `"${text}"`),
  expansion.map((text) => `"s ${text}"`),
);
const word = fc.oneof(
  { weight: 9, arbitrary: joined(part, 3, "") },
  { weight: 1, arbitrary: oneOf("~  ~/x  ~+  x~  {a}  {}") },
);
const words = joined(word, 3, " ");

const { script } = fc.letrec<{ script: string; command: string }>((tie) => ({
  script: fc.tuple(tie("command"), oneOf(";  &&"), tie("command")).map((parts) => parts.join(" ")),
  command: fc.oneof(
    { maxDepth: 3, depthSize: "small" },
    { weight: 6, arbitrary: words.map((text) => `report -- "$PWD" ${text}`) },
    {
      weight: 2,
      arbitrary: fc
        .tuple(oneOf("a=  b=  a+=  export b="), word)
        .map(([name, value]) => `{ ${name}${value}; :; }`),
    },
    words.map((text) => `list=(${text})`),
    words.map((text) => `set -- ${text}`),
    oneOf(`cd  cd ~/d  cd "$HOME/d/e/.."  unset b  : # report -- no;`).map((text) =>
      text.includes("#") ? `{ ${text}\n}` : text,
    ),
    tie("script").map((body) => `( ${body} )`),
    tie("script").map((body) => `{ ${body}; }`),
    tie("script").map((body) => `: | { ${body}; }`),
    tie("script").map((body) => `: "$( ${body} )"`),
    tie("script").map((body) => `eval ${quoted(body)}`),
    tie("script").map((body) => `for a in x.y 'p q'; do ${body}; done`),
    tie("script").map((body) => `{ pushd ~/d/e >&2; ${body}; popd >&2; }`),
    fc
      .tuple(tie("script"), words, fc.nat())
      .map(([body, args, n]) => `{ f${n}() { local b=l; ${body}; }; f${n} ${args}; }`),
  ),
}));

const SETUP = "a=x/y.tar.gz; b='u  v'; list=(ab 'c b'); set -- one 't wo'";
const REPORT = `exec 3>&1; report() { shift; printf '%s\\1' "$@" >&3; printf '\\2' >&3; }`;

test.skipIf(!(Number(MAJOR) >= 5))(
  "generated scripts are read as bash runs them",
  () => {
    const home = realpathSync(mkdtempSync(path.join(tmpdir(), "thymus-bash-")));
    onTestFinished(() => rmSync(home, { recursive: true }));
    mkdirSync(path.join(home, "d/e"), { recursive: true });

    fc.assert(
      fc.property(script, (body) => {
        // The heredoc is data. It stays at the top, since bash 5.2 misparses some heredocs inside `$(…)`.
        const command = `: <<'E'\n${body}\nE\n${SETUP}; ${body}; report -- "$PWD" "$a" "$b"`;
        const effects = effectsIn(command, { home, workspace: home, cwd: home });
        expect(effects.filter(({ kind }) => kind === "unknown")).toEqual([]);
        const ours = effects.filter((effect) => effect.kind === "run" && effect.program === "report");
        fc.pre(!ours.some(({ partial }) => partial));

        const options = {
          cwd: home,
          env: { HOME: home, PATH: "/nonexistent" },
          encoding: "utf8",
          input: "",
        } as const;
        const { stdout } = spawnSync(BASH, ["--norc", "--noprofile", "-c", `${REPORT}; ${command}`], options);
        const reports = stdout.split("\u0002").slice(0, -1);
        expect(ours.map(({ operands }) => operands)).toEqual(
          reports.map((line) => line.split("\u0001").slice(0, -1)),
        );
      }),
      { numRuns: Number(process.env.TEST_RUNS ?? 300) },
    );
  },
  120_000,
);
