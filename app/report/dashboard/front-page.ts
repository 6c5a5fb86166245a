import { count, excerpt } from "../../core/base/words.ts";
import { isOpen } from "../../core/status/incidents.ts";
import type { ControlStatus, IncidentStatus, Overview } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";
import { describeEvidence, figure, headlineOf, lastMatchOf, tallyOf } from "../status-words.ts";
import { badge, linkTo, nothing, renderMetrics, renderPage, section } from "./page.ts";
import { incidentBadges, renderAttention, renderCanary, renderPath, stateBadge } from "./parts.ts";
import { renderWeeks } from "./plots.ts";

const MOST_INCIDENTS = 8;

export function renderFrontPage(overview: Overview): string {
  const { attention, controls, incidents, metrics, weeks } = overview;
  const today = attention.filter(({ urgency }) => urgency === "today");
  const soon = attention.filter(({ urgency }) => urgency === "soon");
  const canaries = controls.flatMap(({ control, canary }) =>
    canary ? renderCanary(linkTo(overview, control), canary) : [],
  );
  const open = incidents.filter(isOpen).length;
  return renderPage(overview, "Status", [
    html`<section id="attention">
      <h1>${headlineOf(overview)}</h1>
      <p class="lead">
        <a href="#controls">${count(controls.length, "control")}</a>: ${tallyOf(overview)}.
        <a href="#incidents">${count(open, "open incident")}</a>.
      </p>
      ${today.length > 0 && renderAttention(overview, today)}
      ${soon.length > 0 && folded(`${count(soon.length, "thing")} that can wait`, renderAttention(overview, soon))}
    </section>`,
    section(
      "canaries",
      "Canaries",
      "False blocks per call, against the limit",
      canaries.length > 0
        ? html`<ul class="card">
            ${canaries}
          </ul>`
        : nothing("No control is on trial."),
    ),
    html`<div class="pair">
      ${section("metrics", "Outcomes", describeEvidence(overview), renderMetrics(metrics))}
      ${section("recurrence", "Recurrence", "By week", renderWeeks(weeks))}
    </div>`,
    section(
      "controls",
      "What is live, and where",
      "",
      controls.length > 0 ? renderControls(overview) : nothing("No control is merged."),
    ),
    section("incidents", "From incident to fix", "", renderIncidents(overview)),
  ]);
}

function folded(summary: string, body: Content): Markup {
  return html`<details>
    <summary>${summary}</summary>
    ${body}
  </details>`;
}

function renderControls(overview: Overview): Markup {
  const row = (each: ControlStatus): Markup =>
    html`<tr>
      <th scope="row">
        ${linkTo(overview, each.control)}
        <small>${each.version}</small> ${each.flags.map(({ id }) => html` ${badge(id, "warn")}`)}
        ${each.inherited_from !== null && html`<p>From ${each.inherited_from}</p>`}
      </th>
      <td>${stateBadge(each)}</td>
      <td class="where">${each.where}</td>
      <td class="number" data-label="Stops">${figure(each.stops)}</td>
      <td class="number" data-label="Last matched">${lastMatchOf(each)}</td>
    </tr>`;
  return html`<div class="card">
    <table>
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
        ${overview.controls.map(row)}
      </tbody>
    </table>
  </div>`;
}

function renderIncidents(overview: Overview): Content {
  const { incidents } = overview;
  if (incidents.length === 0) return nothing("No incident is recorded.");
  const item = (each: IncidentStatus): Markup =>
    html`<li class="incident">
      <div>
        <h3>${linkTo(overview, each.incident)} ${incidentBadges(each)}</h3>
        <p>${excerpt(each.observed, 160)}</p>
        ${each.fixes.map((fix) => html`<p>Fix: ${linkTo(overview, fix)}</p>`)}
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
