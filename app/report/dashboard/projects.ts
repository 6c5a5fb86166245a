import type { Dashboard } from "../../core/status/detail.ts";
import type { ProjectStatus } from "../../core/status/overview.ts";
import { REPORTING_DAYS } from "../../core/status/projects.ts";
import { type Content, html, type Markup } from "../html.ts";
import {
  describeMachines,
  describeSkills,
  describeUnshared,
  STANDINGS,
  tallyOfProjects,
} from "../projects.ts";
import { badge, section } from "./page.ts";

const TONES = { follows: "good", left: "bad", unread: "warn" } as const;

/** Renders a central repository's projects. Any other repository has no such section. */
export function renderProjects(site: Dashboard): Content {
  if (site.projects.length === 0) return false;
  const unshared = describeUnshared(site);
  return section(
    "projects",
    "Projects",
    `${tallyOfProjects(site)}. Machines are as of their last report in ${REPORTING_DAYS} days`,
    html`<div class="card">
        <table class="controls">
          <thead>
            <tr>
              <th scope="col">Project</th>
              <th scope="col">State</th>
              <th scope="col">Machines</th>
            </tr>
          </thead>
          <tbody>
            ${site.projects.map(renderRow)}
          </tbody>
        </table>
      </div>
      ${unshared !== undefined && html`<p class="lead">${unshared}</p>`}`,
  );
}

function renderRow(each: ProjectStatus): Markup {
  const notes = [...(each.reason === null ? [] : [each.reason]), ...describeSkills(each)];
  return html`<tr>
    <th scope="row">${each.project} ${notes.map((note) => html`<p>${note}</p>`)}</th>
    <td>${badge(STANDINGS[each.standing], TONES[each.standing])}</td>
    <td class="where">${describeMachines(each)}</td>
  </tr>`;
}
