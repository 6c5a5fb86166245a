/** What every page shares: the frame and small parts. */
import { createHash } from "node:crypto";
import { describeTime } from "../../core/base/time.ts";
import { series } from "../../core/base/words.ts";
import type { Dashboard } from "../../core/status/detail.ts";
import type { Metric } from "../../core/status/overview.ts";
import { type Content, html, Markup } from "../html.ts";
import { spaced, wordsFor } from "../status-words.ts";
import { linkToCommit, linkToRepository } from "./links.ts";
import { SEARCH_SCRIPT } from "./search.ts";
import { STYLE } from "./style.ts";

/** Marks a file as ours to replace. */
export const GENERATOR = '<meta name="generator" content="thymus" />';

/** Names inline code in a Content-Security-Policy. */
export const hashSourceOf = (text: string): string =>
  `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const POLICY = `default-src 'none'; style-src ${hashSourceOf(STYLE)}; script-src ${hashSourceOf(SEARCH_SCRIPT)}; img-src data:; base-uri 'none'; form-action 'none'`;

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function badge(text: string, tone: Tone = "plain"): Markup {
  return html`<span class="badge ${tone}">${spaced(text)}</span>`;
}

export function section(id: string, title: string, note: Content, body: Content): Markup {
  return html`<section id="${id}" aria-labelledby="${id}-title">
    <header>
      <h2 id="${id}-title">${title}</h2>
      <p>${note}</p>
    </header>
    ${body}
  </section>`;
}

export const nothing = (text: string): Markup => html`<p class="card empty">${text}</p>`;

export function folded(summary: string, body: Content): Markup {
  return html`<details>
    <summary>${summary}</summary>
    ${body}
  </details>`;
}

export function renderFacts(facts: readonly (readonly [string, Content])[]): Markup {
  return html`<dl class="card facts">
    ${facts.map(
      ([name, value]) =>
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>`;
}

/** Renders a tile for each figure that is known, and names the rest in one line. */
export function renderMetrics(metrics: readonly Metric[]): Markup {
  const unknown = metrics.filter(({ value }) => !value).map(({ label }) => label.toLowerCase());
  const tiles = metrics
    .filter(({ value }) => value)
    .map((metric) => {
      const { value, interval, basis } = wordsFor(metric);
      return html`<div>
        <dt>${metric.label}</dt>
        <dd class="value">${value}</dd>
        ${[interval, basis].map((text) => text && html`<dd>${text}</dd>`)}
      </div>`;
    });
  return html`<div class="card metrics">
    <dl>${tiles}</dl>
    ${unknown.length > 0 && html`<p>Unknown so far: ${series(unknown)}.</p>`}
  </div>`;
}

export function renderPage(site: Dashboard, title: string, body: Content): string {
  const { project, branch, commit, as_of: time, notices } = site;
  const style = new Markup(`<style>${STYLE}</style>`);
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${POLICY}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="robots" content="noindex" />
        ${new Markup(GENERATOR)}
        <link rel="icon" href="data:," />
        <title>${title} · ${project}</title>
        ${style}
      </head>
      <body>
        <header class="masthead">
          <a href="index.html"><b>thymus</b> <span>${project}</span></a>
          <p>
            ${site.controls.length > 0 && html`<a href="index.html#search">Find a rule</a> ·`}
            ${linkToRepository(site, branch)} at ${linkToCommit(site, commit)} ·
            <time datetime="${time}">${describeTime(time)}</time>
          </p>
        </header>
        <main>${notices.map((notice) => html`<p class="notice">${notice}</p>`)} ${body}</main>
        <footer>
          Made by <code>thymus status --html</code> from the merged records and the counts that machines
          shared. Ranges are 95% credible intervals. A false block is a stop that a person contested.
        </footer>
      </body>
    </html>`.source;
}
