import { count, excerpt } from "../../core/base/words.ts";
import { isOpen } from "../../core/records/links.ts";
import type { Dashboard } from "../../core/status/detail.ts";
import type { ControlStatus, IncidentStatus } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";
import {
  describeEvidence,
  describeUnchecked,
  figure,
  headlineOf,
  lastMatchOf,
  tallyOf,
} from "../status-words.ts";
import { linkTo } from "./links.ts";
import { renderNextSteps } from "./next-steps.ts";
import { badge, folded, renderMetrics, renderPage, section } from "./page.ts";
import {
  incidentBadges,
  renderAttention,
  renderCanary,
  renderFixes,
  renderPath,
  stateBadge,
} from "./parts.ts";
import { renderWeeks } from "./plots.ts";
import { renderProjects } from "./projects.ts";
import { renderFindings, renderSearch } from "./search.ts";

const MOST_INCIDENTS = 8;

export function renderFrontPage(site: Dashboard): string {
  const { attention, controls, incidents, metrics, weeks } = site;
  const today = attention.filter(({ urgency }) => urgency === "today");
  const soon = attention.filter(({ urgency }) => urgency === "soon");
  const canaries = controls.flatMap((each) =>
    each.canary ? renderCanary(linkTo(site, each.control), each, each.canary) : [],
  );
  const open = incidents.filter(isOpen).length;
  return renderPage(site, "Status", [
    html`<section id="attention">
      <h1>${headlineOf(site)}</h1>
      <p class="lead">
        ${controls.length > 0 && html`<a href="#controls">${count(controls.length, "control")}</a>: ${tallyOf(site)}.`}
        ${incidents.length > 0 && html`<a href="#incidents">${count(open, "open incident")}</a>.`}
      </p>
      ${today.length > 0 && renderAttention(site, today)}
      ${soon.length > 0 && folded(`${count(soon.length, "thing")} that can wait`, renderAttention(site, soon))}
      ${site.unchecked !== null && html`<p class="lead">${describeUnchecked(site.unchecked)}</p>`}
    </section>`,
    renderNextSteps(site),
    canaries.length > 0 &&
      section(
        "canaries",
        "Canaries",
        "False blocks per call, against the limit",
        html`<ul class="card">
          ${canaries}
        </ul>`,
      ),
    (site.evidence !== null || incidents.length > 0) &&
      html`<div class="pair">
        ${section("metrics", "Outcomes", describeEvidence(site), renderMetrics(metrics))}
        ${incidents.length > 0 && section("recurrence", "Recurrence", "By week", renderWeeks(weeks))}
      </div>`,
    controls.length > 0 &&
      section("controls", "What is live, and where", "", renderSearch(renderControls(site))),
    renderProjects(site),
    incidents.length > 0 && section("incidents", "From incident to fix", "", renderIncidents(site)),
  ]);
}

function renderControls(site: Dashboard): Markup {
  const row = (each: ControlStatus): Markup =>
    html`<tr>
      <th scope="row">
        ${linkTo(site, each.control)}
        <small>${each.version}</small> ${each.flags.map(({ id }) => html` ${badge(id, "warn")}`)}
        ${each.inherited_from !== null && html`<p>From ${each.inherited_from}</p>`}
        ${each.purpose !== null && html`<p>${excerpt(each.purpose, 200)}</p>`} ${renderFindings(site, each)}
      </th>
      <td>${stateBadge(each)}</td>
      <td class="where">${each.where}</td>
      <td class="number" data-label="Stops">${figure(each.stops)}</td>
      <td class="number" data-label="Last matched">${lastMatchOf(each)}</td>
    </tr>`;
  return html`<div class="card">
    <table class="controls">
      <thead>
        <tr>
          <th scope="col">Control</th>
          <th scope="col">State</th>
          <th scope="col">Where</th>
          <th scope="col" class="number">Stops</th>
          <th scope="col" class="number">Last matched</th>
        </tr>
      </thead>
      <tbody>
        ${site.controls.map(row)}
      </tbody>
    </table>
  </div>`;
}

function renderIncidents(site: Dashboard): Content {
  const { incidents } = site;
  const item = (each: IncidentStatus): Markup =>
    html`<li class="incident">
      <div>
        <h3>${linkTo(site, each.incident)} ${incidentBadges(each)}</h3>
        <p>${excerpt(each.observed, 160)}</p>
        ${renderFixes(site, each.incident).map((fix) => html`<p>Fix: ${fix}</p>`)}
      </div>
      ${renderPath(each)}
    </li>`;
  const list = (some: IncidentStatus[]): Markup =>
    html`<ul class="card">
      ${some.map(item)}
    </ul>`;
  const shown = Math.max(MOST_INCIDENTS, incidents.filter(isOpen).length);
  const rest = incidents.slice(shown);
  return [
    list(incidents.slice(0, shown)),
    rest.length > 0 && folded(count(rest.length, "older incident"), list(rest)),
  ];
}
