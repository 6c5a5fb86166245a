import { expect, it } from "vitest";
import { breaches, freeze } from "./answers.ts";

const node = (id: string, status: string) => ({ id, status, reason: "It holds.", children: [] });
const answer = {
  exit: 0,
  hash: "sha256:1",
  quote: "git push",
  commit: "abc",
  as_of: "2026-08-01T12:00:01Z",
  stops: [{ call: 2 }],
  children: [node("records", "pass")],
};
const frozen = freeze(answer, ["commit"]);

it.each([
  { added: 1 },
  { commit: "def" },
  { as_of: "2026-08-01T12:00:09Z" },
  { stops: [{ call: 2, added: 1 }] },
  { children: [node("added", "pass"), { ...node("records", "pass"), reason: "Fine." }] },
])("allows %j", (change) => {
  expect(breaches(frozen, { ...answer, ...change })).toEqual([]);
});

it.each([
  { exit: 1 },
  { exit: "0" },
  { hash: "sha256:2" },
  { quote: "git pull" },
  { commit: undefined },
  { as_of: "2026-08-02T12:00:01Z" },
  { stops: [] },
  { stops: [{ call: 2 }, { call: 3 }] },
  { children: [node("records", "fail")] },
  { children: [node("renamed", "pass")] },
  { children: [{ ...node("records", "pass"), reason: undefined }] },
])("refuses %o", (change) => {
  expect(breaches(frozen, { ...answer, ...change })).toHaveLength(1);
});
