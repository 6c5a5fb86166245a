import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { writeDashboard } from "../../app/flows/status/write-dashboard.ts";
import { controlFile, incidentFile } from "../../app/report/dashboard/links.ts";
import { POLICY } from "../support/gate.ts";
import { aPolicy } from "../support/records.ts";
import { overviewOf } from "../support/simulated-team.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const siteWith = (files) => overviewOf([["2026-07-30", "Adopt", files]]).site;

it("removes the pages of removed records, and leaves other files alone", () => {
  const sandbox = useSandbox();
  sandbox.write({ "about.html": "Ours", CNAME: "status.example.com" });
  expect(writeDashboard(sandbox.repo, siteWith({ [POLICY]: aPolicy() }))).toEqual([
    "index.html",
    "policies-no-force-push.html",
  ]);
  writeDashboard(sandbox.repo, siteWith({}));
  expect(readdirSync(sandbox.repo).sort()).toEqual(["CNAME", "about.html", "index.html"]);
});

it("refuses to replace a page that it did not write, or to write into a file", () => {
  const sandbox = useSandbox();
  sandbox.write({ "index.html": "Ours" });
  expect(() => writeDashboard(sandbox.repo, siteWith({}))).toThrow("thymus did not write it");
  expect(() => writeDashboard(path.join(sandbox.repo, "index.html"), siteWith({}))).toThrow(
    "cannot be written",
  );
  expect(sandbox.read("index.html")).toBe("Ours");
});

it("gives every record a plain file name of its own", () => {
  const names = ["a", "A", "ä", "ö", "a_b", "a.next", "index", "a".repeat(99), "a".repeat(100)];
  const files = names.flatMap((name) => [
    incidentFile(name),
    ...["policies", "skills", "central/policies"].map((kind) => controlFile(`${kind}/${name}`)),
  ]);
  expect(new Set(files).size).toBe(files.length);
  for (const file of files) expect(file).toMatch(/^[a-z][a-z0-9._-]+\.html$/);
});
