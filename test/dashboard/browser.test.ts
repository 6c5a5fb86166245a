import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { renderSite } from "../../app/report/dashboard/site.ts";
import { aCanary, aRule, INCIDENT } from "../support/gate.ts";
import { anIncident } from "../support/records.ts";
import { MERGES, overviewOf, simulatedRows } from "../support/simulated-team.ts";
import { CHROMIUM, launchBrowser } from "./browser.ts";

const HOSTILE = `"'></title></style></svg><script>window.ran=1</script><img src=x onerror="window.ran=1">\u202e${"W".repeat(200)}`;
const LONG_ID = `Überprüfung-${"w".repeat(80)}`;

const hostileFiles = {
  [`.thymus/policies/${LONG_ID}.yaml`]: aCanary({
    policy_id: LONG_ID,
    description: HOSTILE,
    context: HOSTILE,
    tests: { pass: [{ run: HOSTILE, cwd: HOSTILE }] },
    rules: [aRule("forced", { run: "git push", args: [HOSTILE] }, { message: HOSTILE })],
    rollout: { stage: "canary", scope: { users: [HOSTILE], until: "2026-08-10" } },
  }),
  [INCIDENT]: anIncident({
    observed: HOSTILE,
    expected: HOSTILE,
    fixes: [{ type: "documentation_fix", ref: "javascript:window.ran=1" }],
  }),
  ".thymus/policies/<b>.yaml": HOSTILE,
};

const sites = {
  team: renderSite(overviewOf(MERGES, { rows: simulatedRows }).site),
  empty: renderSite(overviewOf([["2026-07-30", "Adopt", {}]]).site),
  hostile: renderSite(
    overviewOf([["2026-07-30", HOSTILE, hostileFiles]], {
      project: HOSTILE,
      branch: HOSTILE,
      notices: [HOSTILE],
    }).site,
  ),
};

describe.skipIf(!CHROMIUM)("the dashboard in Chromium", { timeout: 120_000 }, () => {
  // Each site is served below a folder, as GitHub Pages serves a project's.
  const server = createServer((request, response) => {
    const [, site, file] = request.url.split("/");
    const page = sites[site]?.get(file);
    response.writeHead(page ? 200 : 404, { "content-type": "text/html" }).end(page);
  });
  let browser;

  beforeAll(async () => {
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    browser = await launchBrowser();
  }, 120_000);

  afterAll(async () => {
    await browser?.close();
    server.close();
  });

  const urlOf = (site, file = "index.html") => `http://127.0.0.1:${server.address().port}/${site}/${file}`;

  async function open(site, options = {}) {
    const page = await browser.newPage(options);
    onTestFinished(() => page.close());
    await page.goto(urlOf(site));
    return page;
  }

  it.each(Object.keys(sites))(
    "every %s page fits a phone, loads nothing, runs no record's text and links only to the others and the repository",
    async (site) => {
      const page = await open(site, { viewport: { width: 375, height: 700 } });
      const [requests, complaints] = [[], []];
      page.on("request", (request) => requests.push(request.url()));
      page.on("console", (message) => complaints.push(message.text()));
      const files = [...sites[site].keys()];
      for (const file of files) {
        await page.goto(urlOf(site, file));
        const seen = await page.evaluate(() => {
          for (const details of document.querySelectorAll("details")) details.open = true;
          const all = (selector) => [...document.querySelectorAll(selector)];
          return {
            width: document.documentElement.scrollWidth,
            // A card clips what overflows it, so the page's own width would not show that.
            clipped: all(".card").filter((card) => card.scrollWidth > card.clientWidth + 1).length,
            injected: all("script:not(#controls > script), img, [onerror]").length,
            ran: "ran" in window,
            links: all("a")
              .map((link) => link.getAttribute("href"))
              .filter((href) => !href.startsWith("https://github.com/example-org/service"))
              .filter((href) => !document.getElementById(href.slice(1)))
              .map((href) => href.split("#")[0]),
          };
        });
        expect(seen, file).toMatchObject({ width: 375, clipped: 0, injected: 0, ran: false });
        expect(files).toEqual(expect.arrayContaining(seen.links));
      }
      expect(requests).toEqual(files.map((file) => urlOf(site, file)));
      expect(complaints).toEqual([]);
    },
  );

  it("shows hostile text as text, and its policy would stop a script that got in", async () => {
    const page = await open("hostile");
    expect(await page.locator(".notice").innerText()).toBe(HOSTILE.replace("\u202e", "\\u202e"));
    const ran = await page.evaluate(() => {
      document.body.append(
        Object.assign(document.createElement("script"), { textContent: "window.ran = 1" }),
      );
      return "ran" in window;
    });
    expect(ran).toBe(false);
  });

  it("draws each interval on the side of the limit that its verdict says", async () => {
    const page = await open("team");
    const sides = await page.locator(".canary").evaluateAll((canaries) =>
      canaries.map((canary) => {
        const [range, limit] = [".range", ".limit"].map((part) =>
          canary.querySelector(part).getBoundingClientRect(),
        );
        const badge = canary.querySelector(".badge").textContent;
        if (range.right < limit.x) return [badge, "under"];
        return [badge, range.left > limit.x ? "over" : "across"];
      }),
    );
    expect(Object.fromEntries(sides)).toEqual({
      "Roll back": "over",
      "Gathering evidence": "across",
      "Ready to promote": "under",
    });
  });

  it("leads from an incident to its fix's story with scripts off", async () => {
    const page = await open("team", { javaScriptEnabled: false });
    expect(await page.locator(".metrics p").innerText()).toMatch(/^Unknown so far: .*cost per success/);
    expect(await page.locator("#search").isVisible()).toBe(false);
    await page.getByRole("link", { name: "inc-20260602-001" }).click();
    await page.getByRole("link", { name: "policies/no-db-reset" }).click();
    expect(await page.locator(".story").innerText()).toMatch(
      /Record a database reset.*Stop database resets.*Enforce no-db-reset/s,
    );
  });

  it.each(["light", "dark"])("has %s colours with a contrast of 4.5 or more", async (colorScheme) => {
    const page = await open("team", { colorScheme });
    const colours = await page.evaluate(
      (names) => names.map((name) => getComputedStyle(document.body).getPropertyValue(`--${name}`)),
      ["page", "card", "ink", "soft", "good", "warn", "bad", "info"],
    );
    const [ground, card, ...inks] = colours.map(luminanceOf);
    expect(ground > 0.5).toBe(colorScheme === "light");
    const contrast = (a, b) => (Math.max(a, b) + 0.05) / (Math.min(a, b) + 0.05);
    expect(
      Math.min(...inks.flatMap((ink) => [contrast(ink, ground), contrast(ink, card)])),
    ).toBeGreaterThanOrEqual(4.5);
  });
});

/** WCAG 2's relative luminance of `#rrggbb`. */
function luminanceOf(hex) {
  const [red, green, blue] = hex.match(/\w\w/g).map((pair) => {
    const value = parseInt(pair, 16) / 255;
    return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
