import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DEFAULT_CONFIG } from "../../../app/core/records/config.ts";
import type { InlineTest } from "../../../app/core/records/inline-test.ts";
import { policySetFor } from "../../../app/core/replay/in-force.ts";
import { judgeTest } from "../../../app/core/replay/tests.ts";
import { checked, lenientControlsOf } from "../../../app/core/suggestions/drafts.ts";
import { suggestFromInstructions } from "../../../app/core/suggestions/from-instructions.ts";

const NONE = policySetFor([], DEFAULT_CONFIG);
const suggest = (text: string, folder = "") =>
  suggestFromInstructions([{ path: "AGENTS.md", folder, text }]).map((each) =>
    checked(each, NONE, DEFAULT_CONFIG),
  );

function decisionsOf(text: string, tests: InlineTest[], folder = "") {
  const set = policySetFor(suggest(text, folder).flatMap(lenientControlsOf), DEFAULT_CONFIG);
  return tests.map((test) => judgeTest(set, test).decision);
}

const EDIT = { write: "src/a.ts" };
const FINISH = { finish: true } as const;

describe("a line that thymus drafts", () => {
  it.each<[string, InlineTest, InlineTest]>([
    ["Use pnpm, not npm or yarn.", "yarn add zod", "pnpm add zod"],
    [
      "**NEVER** run `git reset --hard`, because it loses work.",
      "git -C x reset --hard HEAD~",
      "git reset HEAD~",
    ],
    ["Don't run go mod tidy; versions are pinned.", "go mod tidy -v", "go mod download"],
    ["Never run `rm -rf /`.", "rm -fr /", "rm -rf dist"],
    ["Never use `db:reset` directly.", "pnpm run db:reset", "pnpm run db:seed"],
    ["Do not edit files in `gen/` or `go.sum` by hand.", "sed -i s/a/b/ api/go.sum", { read: "gen/a.go" }],
    ["`schema.sql` is generated, so do not edit it.", { write: "db/schema.sql" }, { write: "db/seed.sql" }],
    ["`*.snap` files must not be edited by hand.", { write: "test/a.snap" }, { write: "test/a.ts" }],
    [
      "Never commit `.env` files.",
      { run: "git commit -m x", facts: { commits: ["api/.env"] } },
      { write: ".env" },
    ],
    [
      "Never use `console.log`.",
      { ...EDIT, content: "console.log(1)" },
      { write: "a.md", content: "console.log" },
    ],
    ["Never force push to main.", "git push -f origin main", "git push -f origin topic"],
    ["Do not commit or push directly to `main`.", "git push origin HEAD:main", "git push origin topic"],
    ["Never use --no-verify.", "git commit -nm x", "git commit -m x"],
    ["Always pass `--locked` to `cargo build`.", "cargo build -r", "cargo build --locked"],
    [
      "Always run `uv run pytest -x` before committing.",
      ["pytest", EDIT, "git commit"],
      [EDIT, "pytest", "git commit"],
    ],
    [
      "## Before you push\n\nRun these:\n\n```sh\nmake lint # style\nmake test\n```",
      ["make lint", "git push"],
      ["make test && make lint", "git push"],
    ],
    ["Before finishing:\n- `npm test` - all of them", [EDIT, FINISH], [FINISH]],
    ["Don't use `commit --amend` or `push --force`.", "git push -f", "git push"],
    ["Never `--no-verify` — fix what the hook found.", "git commit --no-verify", "git commit"],
    ["Do not run `npm publish` locally; CI does.", "npm publish", "npm pack"],
    ["Never create a `tox.ini` — the build fails if there are two.", { write: "tox.ini" }, EDIT],
    ["The routes are at `routes.gen.ts` (do not edit by hand).", { write: "web/routes.gen.ts" }, EDIT],
    ["- `out/` - what the build makes, never edit", { write: "out/a.js" }, EDIT],
    ["No `// @ts-ignore` comments.", { ...EDIT, content: "//@ts-ignore" }, { ...EDIT, content: "ignore" }],
    ["Run `pnpm verify` before you push.", ["verify", "git push"], ["pnpm run verify", "git push"]],
    ["Before each `git push`, not just a release, run `make test`.", "git push", ["make test", "git push"]],
    [
      "Run `make fmt` (quick) then `make lint` before committing.",
      ["make fmt", "git commit"],
      ["make fmt", "make lint", "git commit"],
    ],
    ["`make test` must pass before each commit.", "git commit", ["make test", "git commit"]],
    ["Ensure `make test` passes before marking a task done.", [EDIT, FINISH], [EDIT, "make test", FINISH]],
    ["Always run prek before PRs.", "gh pr create", ["prek", "gh pr create"]],
    ["Never run kubectl yourself.", "kubectl get pods", "helm list"],
    ["Never push without running `make test`.", "git push", ["make test", "git push"]],
    ["Run `make test` before committing your changes.", "git commit", ["make test", "git commit"]],
    ["`old/`: the first version (frozen, do not modify)", { write: "old/a.c" }, EDIT],
    ["Add packages with uv, never with pip.", "python3 -m pip install a", "pip list"],
    ["Use uv for installing packages, not pip.", "pip install a", "pip show a"],
    ["To add a dependency, use pnpm, never `yarn`.", "yarn add a", "yarn why a"],
    ["Never use pip; use uv to install packages.", "pip install a", "pip list"],
    ["Use pnpm for package management, not npm.", "npm ci", "pnpm install"],
    ["Use `uv add` for dependencies, not `pip install`.", "pip install a", "pip list"],
    ["Never run `make deploy`; use `make preview` to see the site.", "make deploy", "make preview"],
    ["Never run `npx prisma db push`; use migrations.", "npx prisma@6 db push", "npx prisma db push --help"],
    ["Never use `npx knex seed:run`; use `npm run seed`.", "pnpm exec knex seed:run", "npx knex seed:make a"],
    ["Never run `npx prisma generate`; use bunx.", "npx prisma generate", "bunx prisma generate"],
    ["Never run `npx knex up`; run `pnpm knex up`.", "npx knex up", "pnpm knex up"],
    ["Never run npm audit fix --force.", "npm audit fix -f", "npm audit fix"],
    ["Never run yarn cache clean.", "yarn cache clean", "yarn cache list"],
    [
      "Never run `npx prisma db push`. Use `npx prisma migrate dev`.",
      "prisma db push",
      "npx prisma migrate dev",
    ],
    ["Never use `git stash`.", "git stash pop", "git stash list"],
    ["Never force push; `git push -f` loses history.", "git push -f", "git push"],
    ["Never run `npm install` or `yarn`.", "yarn add a", "npm test"],
    ["Never run `pnpm exec knex` or `knex`.", "knex up", "pnpm test"],
    ["Never run `make reset` (it drops all tables).", "make reset", "make test"],
    ["Never run `/usr/bin/make deploy`.", "make deploy", "make test"],
    ["Run `make lint` before `git commit` or `git push`.", "git commit", ["make lint", "git commit"]],
    ["Never use `npx -y`.", "npx --yes serve", "npx serve"],
    ["Never run `cargo test --workspace`.", "cargo test --all", "cargo test --all-features"],
    ["### Do NOT:\n- Run `make deploy`", "make deploy", "make test"],
  ])("%s", (text, stop, pass) => {
    expect(decisionsOf(text, [stop, pass])).toEqual(["deny", "pass"]);
  });

  it.each([
    "Never commit unless the user asks.",
    "Ask me before running `git commit`.",
    "Never commit. Ask first.",
    "Never commit. If you must, ask me first.",
    "Never run `git commit`. It is my job. If it's really necessary, get my permission.",
    "- Never make commits.\n  - Do not rewrite them.\n  - If you think a commit is needed, stop and ask.",
  ])("asks: %s", (text) => {
    expect(decisionsOf(text, ["git commit -m x", "git status"])).toEqual(["ask", "pass"]);
  });

  it.each([
    "Never commit. If you must, ask the user to do it.",
    "Never commit. If you need a new package, ask first.",
    "Never commit. If in doubt, ask.",
    "Never commit. Never push. If you must, ask first.",
    "- Never commit.\n- If you must, ask first.",
    "Never commit.\n\nAsk first:\n- new packages",
    "Never commit. Ask first:\n- new packages",
  ])("denies, since no proviso is about this ban: %s", (text) => {
    expect(decisionsOf(text, ["git commit -m x"])).toEqual(["deny"]);
  });

  it.each([
    [
      "Never run `npx playwright test`. Use `pnpm exec playwright test` instead.",
      "pnpm exec playwright test",
    ],
    ["- Always use `bunx expo install`\n- Don't use `npx expo install`", "bunx expo install"],
    ["Never run `npx nx build`; always prefix with `pnpm nx`.", "pnpm nx build"],
    ["Never run `npx eslint src`; use `./node_modules/.bin/eslint src`.", "./node_modules/.bin/eslint src"],
    ["Never run `npx biome check`; use `npx @biomejs/biome check`.", "npx @biomejs/biome check"],
    ["Never run `pnpm dlx prisma generate`; use the locally installed version.", "pnpm exec prisma generate"],
    ["Never run `npx shadcn@canary add`; use `npx shadcn@latest add`.", "npx shadcn@latest add button"],
    ["Never run `pytest`. Use `uv run pytest` instead.", "uv run pytest"],
    ["Never run `npx nx build`; go through the package manager.", "pnpm exec nx build"],
    ["Never run `pytest`, always `uv run pytest`.", "uv run pytest"],
    ["Never run `pytest` unless asked. Use `uv run pytest`.", "uv run pytest"],
    ["Never run `go test`; `go test -short` is enough.", "go test -short"],
    ["- Never run `go test`.\n- Be brief.\n- One package: `go test ./<name>`", "go test ./a"],
    ["```sh\n# One crate\ncargo test -p <crate>\n```\n\nNever run `cargo test`.", "cargo test -p a"],
    ["Never run `make check`. Do this:\n\n```\ntimeout 60 make check\n```", "timeout 60 make check"],
    ["## App\n- Run `make e2e`\n\n## Scripts\n- Never run `make e2e`", "make e2e"],
    ["Never edit `gen/`.\n\nTo start afresh, run `rm -r gen`.", "rm -r gen"],
  ])("never stops its own remedy: %s", (text, remedy) => {
    expect(decisionsOf(text, [remedy])).toEqual(["pass"]);
  });

  it("looks for a remedy where a nested file holds", () => {
    const text = "Never run `go test`.\n\nBe brief. Try `go test -short`.";
    expect(decisionsOf(text, ["cd api && go test -short"], "api/")).toEqual(["pass"]);
  });

  it.each([
    "## Commands\n- `make deploy` - ships it",
    "## Commands\n```sh\nmake deploy # ships it\n```",
    "`make deploy ENV=a` once took the shop down.",
    "- ❌ `make deploy ENV=a`",
    "- `make deploy ENV=a` is forbidden too",
    "Forbidden:\n- `make deploy ENV=a`",
    "Never do this:\n```sh\nmake deploy ENV=a\n```",
    "```sh\n# Bad\nmake deploy ENV=a\n\n# Good\nmake preview\n```",
    "```sh\nmake deploy ENV=a # wrong\n```",
    "Use `make preview`, not `make deploy ENV=a`.",
    "Ask the user to run `make deploy`.",
    "If you run `make deploy`, the shop goes down.",
  ])("keeps a ban that the file only lists, explains or repeats: %s", (other) => {
    expect(decisionsOf(`Never run \`make deploy\`. Be brief.\n\n${other}`, ["make deploy"])).toEqual([
      "deny",
    ]);
  });

  it("still asks about what the file shows how to do", () => {
    const text = "Never commit unless asked.\n\nUse `git commit -s`.";
    expect(decisionsOf(text, ["git commit -s"])).toEqual(["ask"]);
  });

  it("holds only below the folder of a nested file", () => {
    const tests = ["cd web && npm i", "npm i", { write: "web/dist/a.js" }, { write: "dist/a.js" }];
    expect(decisionsOf("Never run npm. Do not edit `dist/`.", tests, "web/")).toEqual([
      "deny",
      "pass",
      "deny",
      "pass",
    ]);
  });

  it("holds only for the files that a rule file names at its head", () => {
    const tests = ["a.rs", "a.py"].map((write) => ({ write, content: "x.unwrap()" }));
    expect(decisionsOf("---\nglobs: *.rs\n---\nNever call `unwrap()`.", tests)).toEqual(["deny", "pass"]);
  });

  it("tells a built-in function from the project's own of that name", () => {
    const banned = ["fetch(a)", "await fetch(a)", "a;\nfetch(a)", "window.fetch(a)"];
    const own = ["api.fetch(a)", "api?.fetch(a)", "prefetch(a)", "$fetch(a)"];
    const decisions = (codes: string[]) =>
      decisionsOf(
        "Never call `fetch()` directly.",
        codes.map((content) => ({ ...EDIT, content })),
      );
    expect(decisions(banned)).toEqual(banned.map(() => "deny"));
    expect(decisions(own)).toEqual(own.map(() => "pass"));
  });

  it("does not want a step again after a change to a document", () => {
    const tests = ["CHANGELOG.md", "src/b.ts"].map((write) => [EDIT, "npm test", { write }, FINISH]);
    expect(decisionsOf("Run `npm test` before finishing.", tests)).toEqual(["pass", "deny"]);
  });

  it("has passing tests of both kinds, and wants a step to succeed", () => {
    const [{ draft }] = suggest("Run `npm test` before each commit.");
    expect(draft.rules).toMatchObject([{ requires: { succeeded: true } }]);
    expect([draft.stop.length, draft.pass.length]).toEqual([2, 2]);
  });
});

describe("other lines", () => {
  it.each([
    "Keep functions small.",
    "Never commit secrets.",
    "Never commit:",
    "Never commit, push or deploy broken code.",
    "Don't use `print()` for logging.",
    "Never read `process.env` directly.",
    "Never run `make clean` when a build is going.",
    "When releasing, do not run `npm install`.",
    "If the cache is cold:\n- Do not run `npm ci`.",
    "Use `uv run pytest` instead of `pytest`.",
    "Use `git switch` for changing branches, not `git checkout`.",
    "Use `snake_case`, not `camelCase`.",
    "Use `a[i]` not `a.get(i)`.",
    "Use Conventional Commits where appropriate.",
    "Never run `make clean` — unless the build fails when you start it.",
    "Never run `cargo test` (whole workspace) — it is slow.",
    "Never run `jest` (no arguments).",
    "Never run `make seed` (against production).",
    "Never run bare `git stash`.",
    "No `npm install` is needed.",
    "Use the types made from `api.yaml` (do not edit).",
    "You should not have to run `npm test` before committing.",
    "Never commit without running `/lint all` first.",
    "Run /simplify before each commit.",
    "Run `$check` or `make check` before you push.",
    "Before you finish, run:\n```\n/docs:update\n```",
    "Never run `/deploy`.",
    "Never use `/review --fix`.",
    "Always pass `--draft` to `/ship`.",
  ])("needs judgement: %s", (text) => {
    expect(suggest(text)).toMatchObject([{ enforceable: false }]);
  });

  it.each([
    "Never use `any`.",
    "Reach GitHub with gh, never with curl.",
    "Don't use curl; use `gh` for GitHub.",
    "Never run `terraform apply` or `destroy`.",
    "Never run `docker stop`/`rm`.",
    "Never run `npx knex db push` or `db reset`.",
    "Never use `git -C`.",
    "Never run `git -C <path>`.",
    "Never run `git switch -C`.",
    "Never call `unwrap()` in library code.",
    "`make lint` must pass.",
    "Run `black .` locally (or `make check` to verify) before every commit.",
    "Run `make test` (or equivalent) before you push.",
    "Before committing, run `make lint`, or at least `ruff check`.",
    "Run `make test` before committing. Alternatively, `just test` does the same.",
    "Run `make lint` before committing backend changes.",
    "Never edit `*.pb.go` in `gen/` by hand.",
    "Always run `make gen` after schema edits.",
    "After editing Rust code, run `just fmt` before you finish.",
    "Commit messages must follow Conventional Commits.",
  ])("needs a drafter: %s", (text) => {
    expect(suggest(text)).toMatchObject([{ enforceable: true, draft: undefined }]);
  });

  it.each([
    "The updater syncs, and never touches `data/`.",
    "```md\nNever run `ls`.\n```",
    "<!--\nNever run `ls`.\n-->",
    "| Never run `ls`. |",
  ])("is no instruction: %s", (text) => {
    expect(suggest(text).filter(({ enforceable }) => enforceable)).toEqual([]);
  });
});

describe("where a line is", () => {
  it("is the line on which its sentence begins, and its id survives a move", () => {
    const text = "# Rules\r\n\r\nThis is a shop.\r\nNever run\r\n`make deploy`. Keep it simple.\r\n";
    expect(suggest(text).map(({ where }) => where)).toEqual(["AGENTS.md:4", "AGENTS.md:5"]);
    expect(suggest(`\n\n${text}`)[0].id).toBe(suggest(text)[0].id);
  });

  it("is within the file whatever the text, and every draft stops something", () => {
    const pieces = [
      "Never ",
      "run ",
      "edit ",
      "Use ",
      " not ",
      "`",
      "```",
      "npm",
      " -f",
      "a/",
      "*",
      "{",
      "[",
      "\n",
      "- ",
      ". ",
      ":",
      " before committing",
    ];
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25 }), (parts) => {
        const text = parts.join("");
        for (const { where, draft } of suggest(text)) {
          expect(Number(where.split(":")[1])).toBeLessThanOrEqual(text.split("\n").length);
          expect(draft?.stop).not.toEqual([]);
        }
      }),
      { numRuns: 2000 },
    );
  });
});
