/** Makes the pictures in docs/ from simulated evidence: `npx tsx test/dashboard/screenshot.ts`. The site stays in .cache/dashboard. */
import path from "node:path";
import { pathToFileURL } from "node:url";
import { writeDashboard } from "../../app/flows/status/write-dashboard.ts";
import { CHECKOUT } from "../support/sandbox.ts";
import { MERGES, overviewOf, simulatedRows } from "../support/simulated-team.ts";
import { launchBrowser } from "./browser.ts";

const site = path.join(CHECKOUT, ".cache/dashboard");
writeDashboard(
  site,
  overviewOf(MERGES, { rows: simulatedRows, project: "example-org/service (simulated)" }).site,
);

const browser = await launchBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1180, height: 800 } });
  for (const [picture, file, end] of [
    ["dashboard.png", "index.html", ".controls tbody tr:nth-child(4)"],
    ["dashboard-policy.png", "policies-guard-kubectl.html", "#canary"],
  ]) {
    await page.goto(pathToFileURL(path.join(site, file)).href);
    const { y } = await page.locator(end).boundingBox();
    const clip = { x: 0, y: 0, width: 1180, height: y };
    await page.screenshot({ path: path.join(CHECKOUT, "docs", picture), fullPage: true, clip });
  }
} finally {
  await browser.close();
}
