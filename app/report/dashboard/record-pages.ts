import { excerpt } from "../../core/base/words.ts";
import type { PromotionCriterion } from "../../core/evidence/canary.ts";
import { isNext } from "../../core/records/control-key.ts";
import type { ControlDetail, Dashboard, IncidentDetail } from "../../core/status/detail.ts";
import type { ControlStatus, Happening, IncidentStatus } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";
import { factsOfControl, spaced } from "../status-words.ts";
import { renderBehaviour } from "./behaviour.ts";
import { renderRuleCounts } from "./counts.ts";
import { linkTo, linkToCommit, linkToFile, linkToPullRequest } from "./links.ts";
import { nothing, renderFacts, renderMetrics, renderPage, section } from "./page.ts";
import {
  incidentBadges,
  renderAttention,
  renderCanary,
  renderFixes,
  renderPath,
  stateBadge,
} from "./parts.ts";

type Fact = [name: string, value: Content];

const CRITERIA: Record<PromotionCriterion["id"], string> = {
  false_blocks: "False blocks",
  recurrence: "Recurrence",
  task_success: "Task success",
  sessions: "Sessions",
  days: "Days",
};

export function renderControlPage(site: Dashboard, status: ControlStatus): string {
  const { control, purpose, canary, metrics, calls } = status;
  const detail = site.controlDetails.get(control);
  const criteria = canary?.criteria.map(({ id, reason }): Fact => [CRITERIA[id], reason]) ?? [];
  const incidents = site.incidents
    .filter(({ incident }) => detail?.incidents.includes(incident))
    .map(({ incident, observed }): Fact => [
      "Incident",
      html`${linkTo(site, incident)}: ${excerpt(observed, 160)}`,
    ]);
  const lead = purpose === detail?.constraint?.statement ? null : purpose;
  return renderPage(site, control, [
    heading(site, control, stateBadge(status), [lead, renderOtherVersion(site, control, detail)]),
    detail && renderFacts([["Where", status.where], ...sourcesOf(site, detail), ...incidents]),
    detail
      ? renderBehaviour(site, status, detail)
      : nothing(
          `Only ${status.inherited_from} publishes its rules. In an enrolled clone, "thymus status ${control}" shows them.`,
        ),
    canary &&
      section(
        "canary",
        "Canary",
        "",
        html`<ul class="card">
            ${renderCanary("False blocks", status, canary)}
          </ul>
          ${renderFacts(criteria)}`,
      ),
    detail && renderRuleCounts(detail),
    section(
      "version",
      "This version",
      "",
      renderFacts(factsOfControl(status).filter(([name]) => !detail || name !== "Where")),
    ),
    calls !== null &&
      section("metrics", "Outcomes", "Counts are of this version alone", renderMetrics(metrics)),
    detail && renderStory(site, detail.story),
  ]);
}

export function renderIncidentPage(site: Dashboard, status: IncidentStatus): string {
  const { incident, observed, expected, root_cause: cause, story } = status;
  const detail = site.incidentDetails.get(incident);
  return renderPage(site, incident, [
    heading(site, incident, incidentBadges(status), observed),
    html`<div class="card padded">${renderPath(status)}</div>`,
    renderFacts([
      ["Expected", expected],
      ["Root cause", spaced(cause ?? "unknown")],
      ...renderFixes(site, incident).map((fix): Fact => ["Fix", fix]),
      ...(detail ? sourcesOf(site, detail) : []),
    ]),
    renderStory(site, story),
  ]);
}

function heading(site: Dashboard, name: string, badges: Markup, lead: Content): Markup {
  const attention = site.attention.filter(({ subject, control }) => (control ?? subject) === name);
  return html`<section>
    <h1>${name} ${badges}</h1>
    <p class="lead">${lead}</p>
    ${
      attention.length > 0 &&
      renderAttention(
        site,
        attention.map((item) => ({ ...item, subject: null })),
      )
    }
  </section>`;
}

function renderOtherVersion(site: Dashboard, key: string, detail: ControlDetail | undefined): Content {
  const other = site.controls.find(({ control }) => control === detail?.other);
  if (!other) return undefined;
  const opening = isNext(key) ? "This is the next version of" : "Its next version is";
  return html` ${opening} ${linkTo(site, other.control)} (${other.version}, ${other.state}).`;
}

function sourcesOf(site: Dashboard, { file, constraint }: ControlDetail | IncidentDetail): Fact[] {
  const stated: Fact[] = constraint
    ? [["Constraint", linkToFile(site, constraint.file, constraint.statement)]]
    : [];
  return [...stated, ["File", linkToFile(site, file)]];
}

function renderStory(site: Dashboard, story: readonly Happening[]): Markup {
  const events = story.map((happening) => {
    const { day, commit, subject, text } = happening;
    const pullRequest = linkToPullRequest(site, happening);
    return html`<li>
      <time>${day}</time>
      <div>
        ${text}
        <p>${linkToCommit(site, commit)} ${subject}${pullRequest && html` · ${pullRequest}`}</p>
      </div>
    </li>`;
  });
  const body =
    story.length > 0
      ? html`<ol class="card story">
          ${events}
        </ol>`
      : nothing("This repository's history does not tell it.");
  return section("story", "Story", "From Git, oldest first", body);
}
