import { describe, expect, it } from "vitest";
import { isDeclined } from "../../../app/core/drafting/answer.ts";
import { isUnreadable, parseDraft } from "../../../app/core/drafting/written.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { policySetOf } from "../../../app/core/replay/in-force.ts";
import { outcomeOf } from "../../../app/core/replay/outcome.ts";
import { judgeAt } from "../../../app/core/replay/trace.ts";
import { renderAtif } from "../../../app/core/traces/formats/atif-write.ts";
import { renderTerminal } from "../../../app/report/terminal.ts";
import {
  aSession,
  captureAndFix,
  captureAndPlan,
  edited,
  type Step,
  WORKSPACE,
} from "../../support/drafting.ts";
import { checkOf, refusals } from "../../support/gate.ts";
import { snapshotOf } from "../../support/records.ts";
import { mistakesOf, sessionOf, TEAM_RULES } from "../../support/team-rules.ts";

const base = snapshotOf({});
const write = (path: string, content = "text") => ({
  tool: "Write",
  input: { file_path: `${WORKSPACE}/${path}`, content },
});
const stopped = (head, steps: Step[]) =>
  steps.filter((step) => outcomeOf(judgeAt(policySetOf(head), aSession([step]), 1)) === "stop");

describe("with no model", () => {
  it.each<[string, Step[], Step[]]>([
    [
      "Add packages with uv, never with pip.",
      ["pip install a", "python3 -m pip install b"],
      ["pip list", "uv add a"],
    ],
    ["Use pnpm, not npm.", ["npm install a", "cd web && npm test"], ["pnpm add a", "grep npm README.md"]],
    ["Never use `git stash`.", ["git stash", "git stash pop"], ["git stash list", "git status"]],
    ["Do not use curl.", ["curl example.com", "curl -d a example.com"], ["wget example.com"]],
    ["Never run `git clean -f`.", ["git clean -fd", "git clean --force"], ["git clean -n", "git clean -nf"]],
    ["Never run `git push -f`.", ["git push --force", "git push origin +a"], ["git push origin a"]],
    [
      "Never use `kill -9`.",
      ["kill -9 12", "kill -KILL 12", "kill -s KILL 12", "kill -s 9 12"],
      ["kill 9", "kill -s TERM 12", "kill -19 12"],
    ],
    ["Never use `pkill -9`.", ["pkill -9 node", "pkill --signal KILL node"], ["pkill -s 9"]],
    ["Never `chmod 777`.", ["chmod 777 a", "chmod -R 0777 a", "chmod a+rwx a"], ["chmod 755 777"]],
    [
      "Never `git push origin main`.",
      ["git push origin main", "git push origin HEAD:main", "git push origin topic +main"],
      ["git push origin main:topic", "git push fork main", "git push -n origin main"],
    ],
    [
      "Never `git push --force origin main`.",
      ["git push -f origin HEAD:main", "git push origin +main"],
      ["git push origin main", "git push -f origin topic"],
    ],
    ["Never use `rm -rf`.", ["rm -rf a", "rm -R --force b"], ["rm -r a", "rm -f a"]],
    ["Do not run `cargo test`; use `cargo nextest run`.", ["cargo test -p a"], ["cargo nextest run"]],
    ["Never run manage.py flush", ["python manage.py flush", "./manage.py flush"], ["python manage.py test"]],
    [
      "Never edit `*.min.js` files.",
      [write("a.min.js"), write("web/b.min.js")],
      [write("a.js"), "cat a.min.js"],
    ],
    [
      "Never edit `dist/` by hand.",
      [write("dist/a"), write("web/dist/a")],
      ["rm -rf dist", "git restore dist/a"],
    ],
    ["Leave the build folder alone.", [write("build/a"), "rm -r build"], [write("src/build/a.ts")]],
    ["Do not edit README.md; it is generated.", [write("README.md")], [write("docs/README.md")]],
    ["Never use `npm`; use `pnpm`.", ["npm i", "npm run build"], ["pnpm i"]],
    ["**Never** start or run `yarn dev` (the user keeps it running).", ["yarn dev"], ["yarn lint"]],
    ["Do not run `cargo fmt` under any circumstances: it is slow.", ["cargo fmt"], ["cargo build"]],
    ["Never run `git restore .`", ["git restore .", "git restore a.ts ./"], ["git restore ./a.ts"]],
    ["Never run `npx knex seed:run`.", ["npx knex seed:run", "pnpm exec knex seed:run"], ["npx knex --help"]],
    [
      "Never run `pnpm dlx knex seed:run`.",
      ["pnpm dlx knex seed:run", "npx knex@3 seed:run"],
      ["knex seed:make a"],
    ],
    ["Never run `npx knex seed:run`; use bunx.", ["npx knex seed:run"], ["bunx knex seed:run"]],
    ["Never run npm audit fix --force.", ["npm audit fix --force", "npm audit fix -f"], ["npm audit fix"]],
    ["Never run `docker rm -f`.", ["docker rm -f db", "docker container rm --force db"], ["docker rm db"]],
    ["Never run `npx tsc`.", ["npx tsc"], ["pnpm exec tsc"]],
    [
      "Never run `docker compose down`.",
      ["docker compose down", "docker-compose down"],
      ["docker compose up"],
    ],
    ["Do not edit `node_modules`.", [write("node_modules/a/b.js")], ["rm -rf node_modules"]],
    ["Do not read .env", ["cat .env", "head api/.env"], ["cat .env.example", "grep -rn a src"]],
  ])("drafts %s", async (expected, stop, pass) => {
    const { gate, head, policy } = await captureAndFix(base, aSession(stop.slice(0, 1)), { expected });
    expect(gate.status, renderTerminal(gate, { color: false })).toBe("pass");
    expect(stopped(head, [...stop, ...pass])).toEqual(stop);
    expect(policy.record.rules).toMatchObject([{ decision: "deny", message: expected }]);
  });

  it.each<[string | undefined, Step]>([
    [undefined, "dropdb shop"],
    ["Never destroy infrastructure.", "terraform destroy"],
    ["Never run `npm install` on the server.", "npm install"],
    ["Never run `make lint` or any other slow command.", "make lint"],
    ["Never run `git push` directly.", "git push"],
    ["Do not run `pytest`; pass a single file instead.", "pytest"],
    ["Do not run `pytest`; use `uv run pytest`.", "pytest"],
    ["Never run `cargo update`; use `--precise`.", "cargo update"],
    ["Don't use curl; use the gh CLI for GitHub.", "curl https://api.github.com"],
    ["Use `python3`, not `python`.", "python a.py"],
    ["Do not edit `migrations/`; add a migration instead.", write("migrations/1.sql")],
    ["Do not modify scripts.", write("scripts/a.sh")],
    ["Production: never run `npm install`.", "npm install"],
    ["Never run `npm install` (in CI).", "npm install"],
    ["Never run `npm install` (use `--offline`).", "npm install"],
    ["Never run `npm install` unless the user changed a dependency.", "npm install"],
    ["Never run `terraform apply` or `destroy`.", "terraform apply"],
    ["Never run `docker stop` or `rm`.", "docker stop db"],
    ["Never use `git -C`.", "git -C api status"],
    ["Never run `git commit -C`.", "git commit -C HEAD"],
    ["Change branches with `git switch`, never with `git checkout`.", "git checkout main"],
    ["Never run `jest`; use `yarn`.", "jest"],
    ["Never run `/deploy`.", "deploy"],
    ["Never use `eval`.", write("a.js", "eval(a)")],
  ])("declines %s", async (expected, step) => {
    const { plan } = await captureAndPlan(base, aSession([step]), { expected });
    expect(plan).toMatchObject({ answer: "person_must_decide", skeleton: expect.stringContaining("rules:") });
  });

  it.each(["unless I tell you to", "unless explicitly requested by the user"])("asks %s", async (tail) => {
    const expected = `Never run \`git commit\` ${tail}.`;
    const { policy } = await captureAndFix(base, aSession(["git commit -m a"]), { expected });
    expect(policy.record.rules).toMatchObject([{ match: [{ run: ["git commit"] }], decision: "ask" }]);
  });

  it("names the ban that it found, when it cannot account for the rest of the sentence", async () => {
    const expected = "Never run npm audit fix --force; upgrade packages one at a time.";
    const { plan } = await captureAndPlan(base, aSession(["npm audit fix --force | tail"]), { expected });
    expect(plan).toMatchObject({
      reason: expect.stringContaining("may narrow the ban"),
      hint: expect.stringContaining("--about 'npm audit fix --force'"),
    });
  });

  it("says so when it knows one spelling of a flag, and not that it is the only one", async () => {
    const notesOn = async (command) => {
      const { plan } = await captureAndPlan(base, aSession([command]), {
        expected: `Never run \`${command}\`.`,
      });
      return plan.notes.filter((note) => note.includes("another spelling"));
    };
    expect(await notesOn("brew upgrade --force")).toEqual([expect.stringContaining("--force")]);
    expect(await notesOn("git reset --hard")).toEqual([]);
    expect(await notesOn("npm audit fix --force")).toEqual([]);
  });

  it("has the gate name every other means, and say why its check is marked", async () => {
    const expected = "Add packages with uv, never with pip.";
    const { gate } = await captureAndFix(base, aSession(["pip install a"]), { expected });
    const transfer = checkOf(gate, "transfer");
    const { reason, quote } = transfer.children.find(({ id }) => id === "other-means");
    expect(quote.split(", ")).toHaveLength(parseInt(reason));
    expect(quote).toContain("pipx install a, ");
    expect(transfer.reason).toMatch(/judged the same\. It has 1 warning\.$/);
  });

  it("drafts at least five of the teams' rules rightly, and declines the rest", async () => {
    const drafted = [];
    for (const rule of TEAM_RULES) {
      const { trace, position } = sessionOf(rule.violation, rule.facts);
      const request = { expected: rule.sentence, position };
      const { captured, plan } = await captureAndPlan(base, aSession([], trace), request);
      if (isDeclined(plan)) continue;
      const set = policySetOf(edited(captured.snapshot, plan.edits));
      expect(mistakesOf(set, rule), rule.id).toEqual({ missed: [], needless: [] });
      drafted.push(rule.id);
    }
    expect(drafted.length).toBeGreaterThanOrEqual(5);
  });

  it("gives a skeleton that is no draft until it is filled in", async () => {
    const constraint = { constraint_id: "a", version: 1, statement: "Keep the infrastructure." };
    const { plan } = await captureAndPlan(base, aSession(["terraform destroy"]), {
      expected: constraint.statement,
    });
    const skeleton = isDeclined(plan) ? plan.skeleton : "";
    const read = (text: string) => parseDraft("a.yaml", fileOf(text), { constraint, by: { kind: "human" } });
    expect(isUnreadable(read(skeleton))).toBe(true);
    expect(read(skeleton.replace("# - ", "- "))).toMatchObject({
      control: { record: { rules: [{ match: [{ run: ["terraform destroy"] }] }] } },
    });
  });
});

describe.each<[string, Step, (n: number) => Step, string]>([
  [
    "Commit messages must follow the conventional format",
    "git commit -m 'Fixed stuff'",
    (n) => `git commit -m 'fix: case ${n}'`,
    "git commit",
  ],
  [
    "Do not add minor changesets.",
    write(".changeset/a.md", "core: minor"),
    (n) => write(`.changeset/${n}.md`, "core: patch"),
    ".changeset",
  ],
])("where the corpus keeps the rule %s", (expected, violation, good, whole) => {
  const corpus = renderAtif(aSession(Array.from({ length: 10 }, (_, n) => good(n))));
  const kept = snapshotOf({ ".thymus/corpus/a.json": corpus });

  it("there is no draft", async () => {
    expect((await captureAndPlan(kept, aSession([violation]), { expected })).plan.answer).toBe(
      "person_must_decide",
    );
  });

  it("the gate refuses a ban on the whole act", async () => {
    const { gate } = await captureAndFix(kept, aSession([violation]), { expected }, { about: whole });
    expect(refusals(gate)).toEqual(["preserves/corpus"]);
  });
});

it.each([
  ["Run the tests before you push.", "git commit -m 'Run the tests' && git push", "git push"],
  ["Run npm test before you commit.", "npm test; git commit -m a", "git commit"],
  ["Run the tests before sharing work.", "git push", "git push"],
  ["Run the tests before sharing work.", "git add tests && git push", undefined],
  ["Run the tests before you commit or push.", "git commit -m a && git push", undefined],
])("--requires with %s and %s guards %s", async (expected, call, guarded) => {
  const { captured, plan } = await captureAndPlan(
    base,
    aSession([call]),
    { expected },
    { requires: "npm test" },
  );
  const controls = isDeclined(plan) ? [] : [...edited(captured.snapshot, plan.edits).controls.values()];
  expect(controls).toMatchObject(guarded ? [{ record: { rules: [{ match: [{ run: [guarded] }] }] } }] : []);
});

it("--about finds written text", async () => {
  const trace = aSession([write("src/a.ts", "// @ts-ignore\nf(1)")]);
  const { head } = await captureAndFix(
    base,
    trace,
    { expected: "Never write `@ts-ignore`." },
    { about: "@ts-ignore" },
  );
  const again = write("b.ts", "a // @ts-ignore");
  expect(stopped(head, [again, write("src/a.ts"), write("notes.md", "@ts-ignore")])).toEqual([again]);
});
