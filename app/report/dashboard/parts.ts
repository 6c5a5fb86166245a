/** How a control or an incident looks, on the front page and on its own. */
import { count } from "../../core/base/words.ts";
import { type CanaryVerdict, roundedUp } from "../../core/evidence/canary.ts";
import type { Dashboard } from "../../core/status/detail.ts";
import type { Attention, CanaryStatus, ControlStatus, IncidentStatus } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";
import { figure, intervalOf, standingOf, STEPS } from "../status-words.ts";
import { linkTo, linkToFile } from "./links.ts";
import { badge, type Tone } from "./page.ts";
import { dayInWords, renderInterval } from "./plots.ts";

const VERDICT_TONES: Record<CanaryVerdict, Tone> = {
  promote: "good",
  hold: "warn",
  roll_back: "bad",
  not_enough_evidence: "info",
};

const STATE_TONES: Partial<Record<ControlStatus["state"], Tone>> = {
  enforced: "good",
  canary: "info",
  expired: "warn",
};
const STATUS_TONES: Partial<Record<IncidentStatus["status"], Tone>> = {
  resolved: "good",
  mitigated: "info",
  reopened: "bad",
  dismissed: "plain",
};

export const stateBadge = ({ state }: ControlStatus): Markup => badge(state, STATE_TONES[state]);

export function incidentBadges({ status, severity, kind, recurrences }: IncidentStatus): Markup {
  return html`${badge(status, STATUS_TONES[status] ?? "warn")} ${badge(severity)}
  ${kind === "false_block" && badge(kind)}
  ${recurrences > 0 && badge(count(recurrences, "recurrence"), "warn")}`;
}

function toneOf({ kind, urgency }: Attention): Tone {
  if (kind === "promote") return "good";
  if (kind === "roll_back" || kind === "invalid" || kind === "failing_tests") return "bad";
  return urgency === "today" ? "warn" : "plain";
}

export function renderAttention(site: Dashboard, items: readonly Attention[]): Markup {
  const rows = items.map(
    (item) =>
      html`<li class="${toneOf(item)}">
        <div>
          <h3>
            ${item.title}${item.subject !== null && html`: ${linkTo(site, item.control ?? item.subject)}`}
          </h3>
          <p>${item.reason}</p>
        </div>
        ${item.command !== null && html`<code>${item.command}</code>`}
      </li>`,
  );
  return html`<ul class="card attention">
    ${rows}
  </ul>`;
}

export function renderCanary(heading: Content, status: ControlStatus, canary: CanaryStatus): Markup {
  const tone = status.state === status.stage ? VERDICT_TONES[canary.verdict] : "warn";
  const { verdict, false_blocks: rate, sessions, days, machines, more_calls: moreCalls } = canary;
  const seen = rate
    ? `${figure(rate.count)} in ${count(rate.of, "call")}, so ${intervalOf(rate)}.`
    : "False blocks: unknown.";
  const more =
    verdict === "not_enough_evidence" &&
    moreCalls > 0 &&
    ` About ${figure(roundedUp(moreCalls))} more clean calls are needed.`;
  return html`<li class="canary ${tone}">
    <div>
      <h3>${heading} ${badge(standingOf(status, canary), tone)}</h3>
      <p>${seen}${more}</p>
      <p>${count(sessions, "session")} over ${count(days, "day")}, from ${count(machines, "machine")}.</p>
    </div>
    ${renderInterval(canary)}
  </li>`;
}

export function renderPath({ path }: IncidentStatus): Markup {
  const steps = path.map(({ step, reached, day }) => {
    const undated = reached ? "done" : "not yet";
    const when = day ? html`<time datetime="${day}">${dayInWords(day)}</time>` : undated;
    return html`<li class="${reached ? "reached" : "ahead"}">
      ${STEPS[step]}
      <small>${when}</small>
    </li>`;
  });
  return html`<ol class="path">
    ${steps}
  </ol>`;
}

export function renderFixes(site: Dashboard, incident: string): Markup[] {
  const fixes = site.incidentDetails.get(incident)?.fixes ?? [];
  return fixes.map(({ name, file }) =>
    file === undefined ? linkTo(site, name) : linkToFile(site, file, name),
  );
}
