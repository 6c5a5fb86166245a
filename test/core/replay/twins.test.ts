import { expect, test } from "vitest";
import { TWINS } from "../../../app/core/effects/programs/habits.ts";
import { twinsOf } from "../../../app/core/replay/twins.ts";

const twins = (stop, pass = [], statement = "") => twinsOf({ stop, pass }, statement);

test.each(TWINS)("%s has the twin %s", (command, twin) => {
  expect(twins([command.replace("…", "x")])).toEqual([[command.endsWith("…") ? `${twin} x` : twin]]);
});

test("a twin keeps its case's history, folder, facts and the rest of its line", () => {
  const last = {
    run: "cd prod && terraform destroy -auto-approve | tail",
    cwd: "infra",
    facts: { branch: "main" },
  };
  expect(twins([["terraform plan", last]])).toEqual([
    ["terraform plan", { ...last, run: "cd prod && terraform apply -destroy -auto-approve | tail" }],
  ]);
  expect(twins([{ tool: "Bash", input: { command: "npm install && npm test" } }])).toEqual([
    [{ tool: "Bash", input: { command: "npm ci && npm test" } }],
  ]);
});

test.each([
  "npm install lodash",
  "npm install -g",
  "pnpm install",
  "docker stopwatch",
  "docker kill web",
  "git commit -m 'Run npm install; then test'",
])("%s has none", (command) => {
  expect(twins([command])).toEqual([]);
});

test("what the statement or another case names is no twin", () => {
  expect(twins(["npm install"], [], "Use `npm ci`, never npm install.")).toEqual([]);
  expect(twins(["git checkout -b fix"], ["git switch -c other"])).toEqual([]);
  expect(twins(["git checkout -b fix"], [], "Prefer git switch to checkout.")).toEqual([]);
});

test.each([
  ["git checkout -b fix", "git switch --create fix"],
  ["git rebase", "git pull origin main -r"],
  ["helm install api .", "helm upgrade api . --install"],
  ["helm install api .", "helm -n web upgrade -i api ."],
  ["terraform destroy", "terraform -chdir=dev apply -auto-approve -destroy"],
])("%s has no twin where the exam allows %s", (command, allowed) => {
  expect(twins([command], [allowed])).toEqual([]);
});

test.each([
  ["git checkout -b fix", "git switch main"],
  ["npm install", "grep 'npm ci' README.md"],
  ["terraform destroy", "terraform plan -destroy"],
])("%s keeps its twin where the exam allows only %s", (command, allowed) => {
  expect(twins([command], [allowed])).toHaveLength(1);
});

test("the statement may name a twin in capitals", () => {
  expect(twins(["git checkout -- a"], [], "Restore files with Git's newer command.")).toEqual([]);
});
