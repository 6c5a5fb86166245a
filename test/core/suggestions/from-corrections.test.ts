import { describe, expect, it } from "vitest";
import { DEFAULT_CONFIG } from "../../../app/core/records/config.ts";
import { policySetFor } from "../../../app/core/replay/in-force.ts";
import { checked } from "../../../app/core/suggestions/drafts.ts";
import { suggestFromCorrections } from "../../../app/core/suggestions/from-corrections.ts";
import { noteSession } from "../../../app/core/suggestions/session-notes.ts";
import { interrupted, ran, refused, said, sessionIn } from "../../support/corrected.ts";
import { claude, read } from "../../support/sessions.ts";

const NONE = policySetFor([], DEFAULT_CONFIG);

function suggest(...sessions: object[][]) {
  const notes = sessions.map((rows, n) =>
    noteSession(NONE, read(sessionIn("/work/shop", `s${n}`, rows)).trace, `s${n}.jsonl`),
  );
  return suggestFromCorrections(notes).map((each) => checked(each, NONE, DEFAULT_CONFIG));
}
const sentences = (...sessions: object[][]) => suggest(...sessions).map(({ sentence }) => sentence);
const times = (n: number, rows: () => object[]) => Array.from({ length: n }, rows);
const edit = (file: string): [string, object] => [
  "Edit",
  { file_path: `/work/shop/${file}`, old_string: "a", new_string: "b" },
];

describe("suggestions from corrections", () => {
  it("groups calls by what they would do, and quotes each session once", () => {
    const [only, ...others] = suggest(
      [...refused("npm run test:e2e 2>&1 | tail"), ...refused("npm run test:e2e", "too slow")],
      refused("cd web && CI=1 timeout 600 npm run test:e2e", "don't run those here"),
      ...times(5, () => ran("npm run test:e2e")),
    );
    expect(others).toEqual([]);
    expect(only).toMatchObject({
      sentence: "Ask before running `npm run test:e2e`.",
      sessions: 2,
      uncorrected: 5,
      draft: { rules: [{ match: [{ run: ["npm run test:e2e"] }], decision: "ask" }] },
    });
    expect(only.quotes.map(({ words }) => words)).toEqual(["too slow", "don't run those here"]);
  });

  it("joins scripts of one family, and leaves out a member that was stopped once in passing", () => {
    expect(
      sentences(
        refused("make test:db", "too slow"),
        refused("make test:ui", "takes forever"),
        refused("make test", "what next?"),
      ),
    ).toEqual(["Avoid running `make test:db` or `make test:ui`."]);
  });

  it("weighs a script against its own runs, and not those of its family", () => {
    expect(
      suggest(...times(2, () => refused("make test:ui")), ...times(9, () => ran("make test"))),
    ).toMatchObject([{ uncorrected: 0 }]);
  });

  it("tells a forced push from a push, however the flag is spelled", () => {
    const [{ sentence, draft }] = suggest(
      refused("git push -uf origin x"),
      refused("git push --force"),
      ...times(9, () => ran("git push")),
    );
    expect(sentence).toBe("Ask before running `git push --force`.");
    expect(draft.pass).toContain("git push");
  });

  it("finds a folder, whether it is made, written in or staged, and blames no other part of the call", () => {
    expect(
      sentences(
        refused("git add notes/drafts/a.md && git commit -m Notes", "don't check this in"),
        refused("mkdir -p /work/shop/notes/drafts", "put the draft in the ticket"),
        refused("git commit -m Fix", "I didn't ask for that"),
        ...times(9, () => ran("git commit -m Fix")),
      ),
    ).toEqual(["Avoid adding files to `notes/drafts/`."]);
  });

  it("finds a step that was asked for first", () => {
    const [{ sentence, draft }] = suggest(
      [...refused("git push", "lint first"), ...ran("npm run lint")],
      [...refused("git push origin x", "run lint before that"), ...ran("npm run lint | tail")],
    );
    expect(sentence).toBe("Run `npm run lint` before `git push`.");
    expect(draft).toMatchObject({
      stop: [["git push"]],
      pass: expect.arrayContaining([["npm run lint", "git push"]]),
    });
  });

  it("takes an objection to an earlier call of the turn, and one ban for good is enough", () => {
    const [suggestion] = suggest([
      ...ran("git stash"),
      ...ran("npm test"),
      ...said("No, never stash my work."),
    ]);
    expect(suggestion).toMatchObject({
      sentence: "Ask before running `git stash push`.",
      quotes: [{ how: "objected", call: "git stash", where: "s0.jsonl, call 1" }],
    });
  });

  it("keeps what the hook has hinted at, however often it also ran", () => {
    expect(
      suggest(...times(3, () => refused("make deploy")), ...times(9, () => ran("make deploy"))),
    ).toMatchObject([{ sentence: "Ask before running `make deploy`.", uncorrected: 9, occasional: true }]);
  });

  it("counts a command that is interrupted as often as not", () => {
    expect(sentences(...times(2, () => interrupted("cargo bench", "go on")))).toEqual([
      "Ask before running `cargo bench`.",
    ]);
  });

  it.each<[string, object[][]]>([
    ["one change of mind", [[...refused("make deploy", "don't"), ...refused("make deploy")]]],
    ["rejected plans", times(4, () => refused(["ExitPlanMode", { plan: "x" }], "don't do that"))],
    ["a hook's denials", times(4, () => ran("make deploy", "PreToolUse:Bash hook error: no", true))],
    [
      "a rule's denials",
      times(4, () =>
        ran("make deploy", "Permission to use Bash with command make deploy has been denied.", true),
      ),
    ],
    [
      "remarks on an edit's content",
      [refused(edit("a.ts"), "don't use a map"), refused(edit("a.ts"), "don't nest it")],
    ],
    ["a look that was cut short", times(4, () => interrupted("git log | head", "don't bother"))],
    [
      "a pause for a question",
      [
        refused("git commit", "is it tested?"),
        refused("git commit", "why don't you split it"),
        ...times(3, () => ran("git commit")),
      ],
    ],
    [
      "a new task with a don't in it",
      times(3, () => [...ran("npm test"), ...said("Add cases, and don't test the parser.")]),
    ],
    ["a stop for the moment", [...times(2, () => [...ran("git push"), ...said("Don't push yet.")])]],
  ])("shows nothing for %s", (_, sessions) => {
    expect(sentences(...sessions)).toEqual([]);
  });

  it("counts once a refusal that a resumed session has copied", () => {
    const id = "toolu_0123456789abcdefghij";
    const rows = [
      claude.call(id, "Bash", { command: "make deploy" }),
      claude.result(id, "The user doesn't want to proceed", true),
    ];
    expect(sentences(rows, rows)).toEqual([]);
  });

  it("shows no secret of the call or of the words", () => {
    const token = `ghp_${"a1B2c3".repeat(6)}`;
    const found = suggest(...times(2, () => refused(`TOKEN=${token} make deploy`, `don't use ${token}`)));
    expect(found).toHaveLength(1);
    expect(JSON.stringify(found)).not.toContain(token);
  });
});
