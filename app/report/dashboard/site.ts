import type { Dashboard } from "../../core/status/detail.ts";
import { renderFrontPage } from "./front-page.ts";
import { controlFile, incidentFile } from "./links.ts";
import { renderControlPage, renderIncidentPage } from "./record-pages.ts";

/** Renders the pages by file name, all in one folder. Each stands alone: it loads nothing. */
export function renderSite(site: Dashboard): Map<string, string> {
  const pages = new Map([["index.html", renderFrontPage(site)]]);
  for (const each of site.controls) pages.set(controlFile(each.control), renderControlPage(site, each));
  for (const each of site.incidents) pages.set(incidentFile(each.incident), renderIncidentPage(site, each));
  return pages;
}
