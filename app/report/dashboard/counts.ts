/** A version's matches by rule, and by rule and day. */
import { unique } from "../../core/base/collections.ts";
import { count } from "../../core/base/words.ts";
import { addRuleDays, type RuleDay } from "../../core/evidence/by-rule.ts";
import { matchesOf } from "../../core/evidence/matches.ts";
import type { ControlDetail } from "../../core/status/detail.ts";
import { type Content, html, type Markup } from "../html.ts";
import { figure } from "../status-words.ts";
import { ruleAnchor } from "./links.ts";
import { folded, section } from "./page.ts";

type Tally = ReturnType<typeof addRuleDays>;

const COLUMNS: Record<string, (tally: Tally) => number> = {
  Right: ({ stops }) => matchesOf(stops).right,
  Contested: ({ stops }) => matchesOf(stops).contested,
  Uncontested: ({ stops }) => matchesOf(stops).uncontested,
  Unseen: ({ stops }) => matchesOf(stops).unseen,
  Approved: ({ stops }) => matchesOf(stops).approved,
  Warnings: ({ warnings }) => warnings,
};

const LEGEND = html`<p class="legend">
  A stop is right if a person labelled it so or refused the call, and contested if one labelled it wrong or
  overrode it. It is uncontested if it was shown and nobody objected, and otherwise unseen. An approved ask is
  counted apart.
</p>`;

const LATEST_DAYS = 7;

export function renderRuleCounts(detail: ControlDetail): Content {
  const { counts } = detail;
  if (counts.length === 0) return undefined;
  const written = detail.kind === "policy" ? detail.rules.map(({ rule }) => rule.id) : [];
  const name = (rule: string): Content =>
    written.includes(rule) ? html`<a href="#${ruleAnchor(rule)}">${rule}</a>` : rule;
  const totals = unique([...written, ...counts.map(({ rule }) => rule)]).map((rule) =>
    renderRow(name(rule), addRuleDays(counts.filter((each) => each.rule === rule))),
  );
  const daily = (some: RuleDay[]): Markup =>
    renderTallies(
      "Day and rule",
      some.map((each) => renderRow(html`<time>${each.day}</time> ${each.rule}`, each)),
    );
  const earlier = unique(counts.map(({ day }) => day)).slice(LATEST_DAYS);
  const [newestEarlier = ""] = earlier;
  return section("counts", "Matches", "Of this version, on the machines that share counts", [
    renderTallies("Rule", totals),
    LEGEND,
    daily(counts.filter(({ day }) => day > newestEarlier)),
    earlier.length > 0 &&
      folded(count(earlier.length, "earlier day"), daily(counts.filter(({ day }) => day <= newestEarlier))),
  ]);
}

function renderRow(heading: Content, tally: Tally): Markup {
  const cells = Object.entries(COLUMNS).map(([label, countOf]) => {
    const n = countOf(tally);
    return html`<td class="${n === 0 ? "number zero" : "number"}" data-label="${label}">${figure(n)}</td>`;
  });
  return html`<tr>
    <th scope="row">${heading}</th>
    ${cells}
  </tr>`;
}

function renderTallies(heading: string, rows: Markup[]): Markup {
  return html`<div class="card">
    <table class="counts">
      <thead>
        <tr>
          <th scope="col">${heading}</th>
          ${Object.keys(COLUMNS).map((label) => html`<th scope="col" class="number">${label}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;
}
