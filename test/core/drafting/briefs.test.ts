import MarkdownIt from "markdown-it";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { renderBrief } from "../../../app/core/drafting/briefs/brief.ts";
import { findOwnFaults } from "../../../app/core/drafting/draft-faults.ts";
import { parseDraft, parseExam } from "../../../app/core/drafting/written.ts";
import { withExam } from "../../../app/core/drafting/written-fix.ts";
import { fileOf } from "../../../app/core/records/files.ts";
import { aSession } from "../../support/drafting.ts";
import { snapshotOf } from "../../support/records.ts";

const constraint = { constraint_id: "releases", version: 1, statement: "Leave the releases alone." };
const { config } = snapshotOf({});
const draftOf = (text: string) => parseDraft("draft", fileOf(text), { constraint, by: { kind: "agent" } });

const blocksOf = (brief: string) =>
  new MarkdownIt()
    .parse(brief, {})
    .filter(({ type, info }) => type === "fence" && info === "yaml")
    .map(({ content }) => content);

describe("what a brief teaches", () => {
  it("shows a drafter an answer that has no fault, and a way to decline", () => {
    const [, answer, decline] = blocksOf(renderBrief("drafter", { constraint }));
    const draft = draftOf(answer);
    expect(draft).toMatchObject({ notes: [] });
    expect(findOwnFaults(draft, { constraint }, config)).toEqual([]);
    expect(draftOf(decline)).toMatchObject({ answer: "person_must_decide" });
  });

  it("shows an examiner only cases that can be read", () => {
    const [cases, answer] = blocksOf(renderBrief("examiner", { constraint }));
    expect(parseExam("exam", fileOf(answer))).toHaveProperty("stop");
    const exam = parseExam("exam", fileOf(JSON.stringify({ stop: parse(cases), pass: ["ls"] })));
    expect(exam).toHaveProperty("stop.length", parse(cases).length);
  });

  it.each([
    [
      "rubocop",
      ["rubocop", ["bundle exec rake", "rubocop"], ["bundle exec rubocop", "rubocop"]],
      ["bundle exec rubocop -a"],
    ],
    ["gh issue create", ["gh issue create -t Oops -b x"], ["gh issue create -t 'Bug: x' -b x"]],
    [
      "proto/",
      [{ run: "git commit -m x", facts: { commits: ["proto/a"] } }],
      [{ run: "git commit -m x", facts: { commits: ["proto/a", "sdk/a"] } }],
    ],
  ])("has a recipe about %s that works", (word, stop, pass) => {
    const recipes = renderBrief("drafter", { constraint }).match(/(?<=`)match: \{[^`]+/g);
    const rule = parse(`{ ${recipes.find((recipe) => recipe.includes(word))}, decision: deny }`);
    const draft = draftOf(JSON.stringify({ rules: [rule], tests: { stop, pass } }));
    expect(findOwnFaults(draft, { constraint }, config)).toEqual([]);
  });
});

it("gives the calls up to the violation, with no output, message or secret", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  const trace = aSession(
    [{ run: "helm list", result: "an output" }, `TOKEN=${token} helm del api`, "ls later"],
    {
      messages: [{ role: "user", text: "a prompt", afterCalls: 0 }],
    },
  );
  const brief = renderBrief("drafter", { constraint, violation: { trace, position: 2 } });
  expect(parse(blocksOf(brief).at(-1))).toEqual([
    { run: "helm list" },
    { run: expect.stringMatching(/ helm del api$/) },
  ]);
  expect(["an output", "a prompt", token].filter((text) => brief.includes(text))).toEqual([]);
});

it("a new exam never replaces one that cannot be read", () => {
  const path = ".thymus/exams/keep-history.yaml";
  const add = (files) =>
    withExam(
      { edits: new Map() },
      snapshotOf({ ".thymus/config.yaml": { format: 1, min_version: "0.2.0" }, ...files }),
      "keep-history",
      { stop: ["git push -f"], pass: ["git push"] },
    );
  expect([...add({}).edits.keys()]).toEqual([path]);
  expect(() => add({ [path]: "stop: [git push --mirror\n" })).toThrow("would lose its cases");
});
