import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { renderSite } from "../../app/report/dashboard/site.ts";
import { aRow, daysOf } from "../support/evidence.ts";
import { aCanary, aRule, captured, INCIDENT, NEXT, POLICY, skillFiles } from "../support/gate.ts";
import { shaOf } from "../support/history.ts";
import { anIncident, aPolicy, snapshotOf } from "../support/records.ts";
import { overviewOf } from "../support/simulated-team.ts";
import { CHROMIUM, launchBrowser } from "./browser.ts";

const REPOSITORY = "https://github.com/example-org/service";
const LIVE_PAGE = "policies-no-force-push.html";
const NEXT_PAGE = "policies-no-force-push.next.html";

const FORCED = aRule("forced", { run: "git push", flags: ["--force", "-f"] }, { message: "Use a lease." });
const RULES = [
  { ...FORCED, except: { flags: "--dry-run" } },
  aRule("migrations", { delete: "db/migrations/**" }, { decision: "ask", message: "Add a new one." }),
];
const TESTS = { stop: ["git push -f", "rm db/migrations/1.sql"], pass: ["git push -f --dry-run"] };
const adopted = (files) => [["2026-07-27", "Adopt", files]];
const controlIn = (files) => [...snapshotOf(files).controls.values()].at(-1);

describe.skipIf(!CHROMIUM)("what the dashboard tells", { timeout: 120_000 }, () => {
  let browser, page, pages;

  beforeAll(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
    await page.route("**", (route) =>
      route.fulfill({ contentType: "text/html", body: pages.get(route.request().url().split("/").at(-1)) }),
    );
  }, 120_000);

  afterAll(() => browser?.close());

  const go = (file) => page.goto(`http://127.0.0.1/${file}`);
  const text = async (selector = "main") => (await page.locator(selector).innerText()).replace(/\s+/g, " ");
  const links = () => page.locator("main a").evaluateAll((all) => all.map((a) => a.getAttribute("href")));

  function open(file, merges, options?) {
    pages = renderSite(overviewOf(merges, options).site);
    return go(file);
  }

  it("shows each rule in words, with its message, its examples and the constraint", async () => {
    await open(
      LIVE_PAGE,
      adopted({ [POLICY]: aPolicy({ description: "Guards.", rules: RULES, tests: TESTS }) }),
    );
    expect(await text("#rule-forced")).toMatch(
      /Denies a call that runs git push, and has the flag --force or -f\. Except for any part of the call that has the flag --dry-run\. .*Use a lease\. It stops git push -f$/,
    );
    expect(await text("#rule-migrations")).toMatch(/Asks a person before .*deletes db\/migrations.*1\.sql$/);
    expect(await text("#passes")).toContain("git push -f --dry-run");
    expect(await text()).toContain("Constraint Never rewrite published history.");
  });

  it("shows what a skill is for, and its tools", async () => {
    await open("skills-migrate.html", adopted(skillFiles()));
    expect(await text("#skill")).toMatch(
      /Migrates a project to pyproject\.toml.*Tools read_file Network Not allowed/,
    );
  });

  it("links to the file, the commit, the pull request and the incident, and back", async () => {
    const fixes = [
      { type: "policy_patch", control: "policies/no-force-push" },
      { type: "test_patch", ref: "test/a b.py::test_push" },
      { type: "documentation_fix", ref: "../../../other/repo/a.md" },
    ];
    const [record, fix] = ["Merge pull request #7 from example-org/record", "Stop force pushes (#12)"];
    await open(LIVE_PAGE, [
      ["2026-07-20", record, { [INCIDENT]: anIncident() }],
      ["2026-07-21", fix, { [POLICY]: aPolicy(), [INCIDENT]: anIncident({ status: "resolved", fixes }) }],
    ]);
    const blob = `${REPOSITORY}/blob/${shaOf(fix)}`;
    expect(await links()).toEqual(
      expect.arrayContaining([
        `${blob}/${POLICY}`,
        `${blob}/${POLICY}#L5`,
        `${blob}/.thymus/constraints/keep-history.yaml`,
        `${REPOSITORY}/commit/${shaOf(fix)}`,
        `${REPOSITORY}/pull/7`,
        `${REPOSITORY}/pull/12`,
      ]),
    );
    await page.getByRole("link", { name: "inc-1" }).click();
    expect(await links()).toEqual(
      expect.arrayContaining([LIVE_PAGE, `${blob}/${INCIDENT}`, `${blob}/test/a%20b.py`]),
    );
    expect((await links()).join()).not.toContain("..");
  });

  it("gives a next version its own warnings, differences and story, and names the rule that misfires", async () => {
    const next = { [NEXT]: aCanary({ version: "1.1.0", rules: RULES, tests: TESTS }) };
    const rows = () => [
      ...daysOf(controlIn(next), { rule: "migrations", wrong: 20, right: 2 }),
      aRow(controlIn(next), { rule: "forced", right: 4, uncontested: 3, unlabelled: 2, approved: 1 }),
    ];
    const live = aPolicy({ rules: [FORCED, aRule("old", { run: "git gc" })] });
    await open("index.html", [...adopted({ [POLICY]: live }), ["2026-07-28", "Widen", next]], { rows });
    expect(await text("#attention")).toMatch(
      /Roll back: policies\/no-force-push\.next .*Rule migrations made 60 of/,
    );
    await page.locator("#attention li a").first().click();
    expect(page.url()).toContain(NEXT_PAGE);
    expect(await page.locator(".rule h3 .badge").allInnerTexts()).toEqual([
      "deny",
      "changed",
      "ask",
      "new",
      "most contested",
    ]);
    expect(await text("#dropped")).toContain("git gc");
    expect(await text("#counts")).toMatch(
      /forced 4 0 3 2 1 0 .*migrations 6 60 .*2026-07-30 migrations 2 20 .*2026-07-28 forced 4 0/,
    );
    expect(await text("#story")).not.toContain("Adopt");
    expect(await text()).not.toContain("holds,");

    await go(LIVE_PAGE);
    expect(await text()).toContain("Its next version is policies/no-force-push.next");
    expect(await text()).not.toMatch(/Roll back|Record a|Widen/);
  });

  it("does not call a policy that fails its tests verified", async () => {
    await open(LIVE_PAGE, adopted({ [POLICY]: aPolicy({ tests: { stop: ["git push +main"] } }) }));
    expect(await text()).toMatch(
      /fails its tests.*git push \+main its test expects: stop.*Last verified unknown/,
    );
    await go("index.html");
    expect(await text("h1")).toBe("1 thing needs a person today");
  });

  const good = aPolicy();
  const renamed = { [POLICY]: null, ".thymus/policies/keep.yaml": aPolicy({ policy_id: "keep" }) };
  const misspelt = aPolicy({ rules: [{ ...good.rules[0], message: "Psuh." }] });
  it.each([
    ["can be read again", [{ [POLICY]: { ...good, rollout: { stage: "enfroced" } } }, { [POLICY]: good }], 0],
    ["is corrected", [{ [POLICY]: misspelt }, { [POLICY]: good }], 0],
    ["is renamed to policies/keep", [renamed], 0],
    ["Rolled back", [{ [POLICY]: aPolicy({ rules: RULES }) }, { [POLICY]: good }], 1],
  ])("counts only a real rollback: %s", async (said, edits, rollbacks) => {
    const merges = [
      ...adopted({ [POLICY]: good, [INCIDENT]: anIncident() }),
      ...edits.map((each, n) => ["2026-07-28", `Edit ${n}`, each]),
    ];
    expect(overviewOf(merges).events.at(-1).text).toContain(said);
    await open("index.html", merges);
    expect(await page.locator(".metrics dl div", { hasText: "Rollbacks" }).innerText()).toContain(
      `\n${rollbacks} of `,
    );
  });

  it.each([
    [{ stage: "canary", scope: { until: "2026-07-31" } }, {}, "Outside its dates: stops nothing"],
    [{ stage: "shadow" }, { wrong: 20 }, "Would misfire"],
  ])("does not promote or roll back what is not running: %j", async (rollout, stops, said) => {
    const files = { [POLICY]: aPolicy({ rollout }) };
    await open("index.html", adopted(files), { rows: () => daysOf(controlIn(files), stops) });
    expect(await text(".canary .badge")).toBe(said);
    expect(await text()).not.toMatch(/Ready to promote|Roll back|Promote:/);
  });

  it("says what to do next on an empty site, and shows no empty figure", async () => {
    await open("index.html", adopted({}));
    expect(await text("h1")).toBe("No control is merged yet");
    expect(await page.locator("#next code").allInnerTexts()).toContain("thymus install");
    expect(await text()).not.toMatch(/unknown/i);
  });

  it("offers to propose only a fix that can be drafted", async () => {
    await open(
      "index.html",
      adopted({
        ...captured("git push --force"),
        ".thymus/constraints/keep-history.yaml": {
          constraint_id: "keep-history",
          version: 1,
          statement: "Never run `git push --force`.",
        },
        ".thymus/incidents/inc-2.yaml": anIncident({ incident_id: "inc-2" }),
      }),
    );
    expect(await page.locator("#attention code").allInnerTexts()).toEqual(["thymus propose inc-1"]);
    expect(await text("#attention")).toMatch(/inc-2 .*cannot draft its fix unaided\. \S+ capture/);
    expect(await text("#incidents")).toContain("27 Jul 2026");
  });

  it("finds one of sixty policies by what it does, from the keyboard", async () => {
    const others = Array.from({ length: 59 }, (_, n) => [
      `.thymus/policies/p${n}.yaml`,
      aPolicy({ policy_id: `p${n}`, rules: [aRule("one", { run: `tool${n} push` })], tests: {} }),
    ]);
    await open(
      LIVE_PAGE,
      adopted({ ...Object.fromEntries(others), [POLICY]: aPolicy({ rules: RULES, tests: TESTS }) }),
    );
    await page.getByRole("link", { name: "Find a rule" }).press("Enter");
    await page.locator("#search:focus").waitFor();
    const found = () => page.locator(".controls a:visible").allInnerTexts();
    await page.keyboard.type("Deleting a migration");
    expect(await found()).toEqual(["policies/no-force-push", "migrations"]);
    await page.locator("#search").fill("git push --force origin main");
    expect(await found()).toEqual(["policies/no-force-push", "forced"]);
    await page.locator("#search").fill("zebra");
    expect([await found(), await text("output")]).toEqual([[], "Found 0 of 60."]);
    await page.locator("#search").fill("");
    expect(await found()).toHaveLength(60);
  });
});
