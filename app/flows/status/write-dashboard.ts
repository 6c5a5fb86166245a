import { mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { codeOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Dashboard } from "../../core/status/detail.ts";
import { replaceFile } from "../../disk/replace-file.ts";
import { GENERATOR } from "../../report/dashboard/page.ts";
import { renderSite } from "../../report/dashboard/site.ts";

/** Replaces the pages of an earlier run, those of removed records included, and touches no other file. Returns the names written. */
export function writeDashboard(dir: string, site: Dashboard): string[] {
  const pages = renderSite(site);
  try {
    mkdirSync(dir, { recursive: true });
    const entries = readdirSync(dir, { withFileTypes: true }).filter(({ name }) => name.endsWith(".html"));
    const ours = entries.filter(
      (entry) => entry.isFile() && readFileSync(path.join(dir, entry.name), "utf8").includes(GENERATOR),
    );
    const taken = entries.find((entry) => pages.has(entry.name) && !ours.includes(entry));
    if (taken) {
      throw new ThymusError(
        `${path.join(dir, taken.name)} is there already, and thymus did not write it.`,
        "Give the dashboard a folder of its own.",
      );
    }
    for (const [name, page] of pages) replaceFile(path.join(dir, name), page, 0o666, false);
    for (const { name } of ours) if (!pages.has(name)) rmSync(path.join(dir, name));
  } catch (cause) {
    if (codeOf(cause) === undefined) throw cause;
    throw new ThymusError(
      `${dir} cannot be written: ${messageOf(cause)}`,
      "Name a folder that you can write to.",
      { cause },
    );
  }
  return [...pages.keys()];
}
