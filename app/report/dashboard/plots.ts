/** Horizontal positions are percentages and there is no viewBox, so a plot fits any width while its text keeps its size. */
import { count, percent } from "../../core/base/words.ts";
import type { CanaryStatus, Week } from "../../core/status/overview.ts";
import { html, type Markup } from "../html.ts";
import { intervalOf } from "../status-words.ts";

const across = (fraction: number): string => `${(100 * fraction).toFixed(2)}%`;

/** Plots the interval on a log scale of four decades round the limit. The dot is the rate seen; zero is at the left. */
export function renderInterval({ false_blocks: rate, limit }: CanaryStatus): Markup {
  const top = Math.min(0, Math.round(Math.log10(limit)) + 2);
  const bottom = Math.min(top - 4, Math.floor(Math.log10(limit)));
  const at = (value: number): string =>
    across(Math.max(0, Math.min(1, (Math.log10(value) - bottom) / (top - bottom))));
  const ticks = Array.from({ length: top - bottom + 1 }, (_, index) => 10 ** (bottom + index));
  const anchor = (index: number): string => ({ 0: "start", [ticks.length - 1]: "end" })[index] ?? "middle";
  const label = `False blocks: ${rate ? intervalOf(rate) : "unknown"}. The limit is ${percent(limit)}.`;
  return html`<svg class="interval" height="66" role="img" aria-label="${label}">
    <rect class="allowed" x="0" y="18" width="${at(limit)}" height="28" />
    ${ticks.map(
      (tick, index) =>
        html`<line class="grid" x1="${at(tick)}" x2="${at(tick)}" y1="18" y2="46" />
          <text x="${at(tick)}" y="62" text-anchor="${anchor(index)}">${percent(tick)}</text>`,
    )}
    <line class="limit" x1="${at(limit)}" x2="${at(limit)}" y1="15" y2="46" />
    <text x="${at(limit)}" y="11" text-anchor="middle">limit ${percent(limit)}</text>
    ${rate && html`<line class="range" x1="${at(rate.count === 0 ? 0 : rate.low)}" x2="${at(rate.high)}" y1="32" y2="32" /><circle cx="${at(rate.count / rate.of)}" cy="32" r="5.5" />`}
  </svg>`;
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

export const dayInWords = (day: string): string =>
  `${Number(day.slice(8))} ${MONTHS[Number(day.slice(5, 7)) - 1]} ${day.slice(0, 4)}`;

const BASELINE = 140;
const TALLEST = 120;

export function renderWeeks(weeks: readonly Week[]): Markup {
  const unit = TALLEST / Math.max(3, ...weeks.map(({ incidents, recurrences }) => incidents + recurrences));
  const describe = ({ from, incidents, recurrences }: Week): string =>
    `Week from ${from}: ${count(incidents, "new incident")}, ${count(recurrences, "recurrence")}.`;
  const columns = weeks.map((week, index) => {
    const at = (offset: number): string => across((index + offset) / weeks.length);
    const total = week.incidents + week.recurrences;
    const yOf = (n: number): string => (BASELINE - n * unit).toFixed(1);
    const bar = (kind: string, size: number, top: number): Markup | false =>
      size > 0 &&
      html`<rect
        class="${kind}"
        x="${at(0.18)}"
        width="${across(0.64 / weeks.length)}"
        y="${yOf(top)}"
        height="${Math.max(1, size * unit - 1).toFixed(1)}"
        rx="2"
      />`;
    return html`<g>
      <title>${describe(week)}</title>
      ${bar("recurred", week.recurrences, week.recurrences)} ${bar("new", week.incidents, total)}
      ${total > 0 && html`<text x="${at(0.5)}" y="${yOf(total)}" dy="-5" text-anchor="middle">${total}</text>`}
      ${index % 4 === 1 && html`<text x="${at(0.5)}" y="${BASELINE + 17}" text-anchor="middle">${dayInWords(week.from)}</text>`}
    </g>`;
  });
  return html`<figure class="card">
    <svg class="weeks" height="${BASELINE + 22}" role="img" aria-label="${weeks.map(describe).join(" ")}">
      ${columns}
      <line class="grid" x1="0" x2="100%" y1="${BASELINE}" y2="${BASELINE}" />
    </svg>
    <figcaption>
      <span class="key new">New incidents</span> <span class="key recurred">Recurrences</span>
    </figcaption>
  </figure>`;
}
