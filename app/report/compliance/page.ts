/** The report as one file, which loads nothing, runs nothing and prints whole. */
import type { ComplianceReport } from "../../core/compliance/report.ts";
import { hashSourceOf, nothing, section } from "../dashboard/page.ts";
import { STYLE } from "../dashboard/style.ts";
import { html, Markup } from "../html.ts";
import { describeGaps, describePeriod, type ReportTable, tablesOf } from "./tables.ts";

const REPORT_STYLE = `${STYLE}
h1 { margin-top: 32px }
.card { overflow-x: auto }
th, td { padding: 8px 12px; vertical-align: top; overflow-wrap: break-word }
tr { break-inside: avoid }
@media (max-width: 720px) {
  td { flex: 1 1 100%; padding: 0 }
  td::before { content: attr(data-label) ": "; color: var(--soft) }
}
@media print {
  body { max-width: none; font-size: 11px }
}
`;

export function renderCompliancePage(report: ComplianceReport): string {
  const policy = `default-src 'none'; style-src ${hashSourceOf(REPORT_STYLE)}; base-uri 'none'; form-action 'none'`;
  const gaps = describeGaps(report);
  const unread = report.unread.map(
    ({ repository, reason }) => html`<p class="notice">${repository}: ${reason}</p>`,
  );
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="robots" content="noindex" />
        <title>${report.project} on ${report.at.slice(0, 10)}</title>
        ${new Markup(`<style>${REPORT_STYLE}</style>`)}
      </head>
      <body>
        <main>
          <h1>${report.project}</h1>
          <p class="lead">${describePeriod(report)}</p>
          ${gaps && section("gaps", gaps, "", unread)} ${tablesOf(report).map(renderSection)}
        </main>
        <footer>Made by <code>thymus report</code>. Its JSON and CSV give each commit in full.</footer>
      </body>
    </html>`.source;
}

function renderSection({ title, note, columns, rows, empty }: ReportTable, index: number): Markup {
  const cells = (row: string[]): Markup[] =>
    row.map((cell, column) => html`<td data-label="${columns[column]}">${cell}</td>`);
  const table = html`<div class="card">
    <table>
      <thead>
        <tr>
          ${columns.map((name) => html`<th scope="col">${name}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows.map(
          (row) =>
            html`<tr>
              ${cells(row)}
            </tr>`,
        )}
      </tbody>
    </table>
  </div>`;
  return section(`part-${index + 1}`, title, note, rows.length > 0 ? table : nothing(empty));
}
