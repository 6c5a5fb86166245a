/** Inlined in every page and allowed by its hash. Colour never carries a meaning alone: there is always a word. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f7f7f4; --card: #ffffff; --line: #e4e4de; --ink: #1d2321; --soft: #5d6662; --faint: #b9c0bc;
  --good: #1c6f52; --warn: #8f5a00; --bad: #b0362c; --info: #2f5fa8;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111514; --card: #191e1d; --line: #2b3230; --ink: #e6eae8; --soft: #9ca7a2; --faint: #515b57;
    --good: #62c9a1; --warn: #e3b15c; --bad: #f28e83; --info: #8bb4f2;
  }
}
.good { --tone: var(--good) }
.warn { --tone: var(--warn) }
.bad { --tone: var(--bad) }
.info { --tone: var(--info) }
.plain { --tone: var(--soft) }

* { box-sizing: border-box; margin: 0; padding: 0; min-width: 0 }
body {
  max-width: 1120px; margin: auto; padding: 0 24px; background: var(--page); color: var(--ink);
  font: 14px/1.5 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
ul, ol { list-style: none }
a { color: inherit; text-decoration-color: var(--faint); text-underline-offset: 3px }
a:hover { text-decoration-color: currentColor }
code { font: 12px/1.5 ui-monospace, Menlo, Consolas, monospace }
small, footer, figcaption, dt, summary, li p, th p { color: var(--soft); font-weight: 400 }
h1 { font-size: 28px; line-height: 1.25; font-weight: 600; letter-spacing: -0.02em }
h2 { font-size: 16px; font-weight: 600; letter-spacing: -0.01em }
h3 { font-size: 14px; font-weight: 600 }
footer { margin: 40px 0; font-size: 12px }
summary { margin-top: 12px; width: fit-content; cursor: pointer }

.masthead, section > header { display: flex; flex-wrap: wrap; gap: 0 16px; align-items: baseline; justify-content: space-between }
.masthead { padding: 18px 0; border-bottom: 1px solid var(--line) }
.masthead > a { font-size: 15px; text-decoration: none }
.masthead b { margin-right: 8px; color: var(--good) }
.masthead p, section > header p { color: var(--soft); font-size: 13px }
section { margin-top: 32px }
.lead { margin: 6px 0 18px; color: var(--soft); font-size: 15px }
.notice { margin-top: 16px; padding: 8px 14px; border-left: 3px solid var(--warn); background: var(--card) }
.card { margin-top: 10px; border: 1px solid var(--line); border-radius: 10px; background: var(--card); overflow: hidden }
.card > li, .empty { padding: 13px 18px }
.card > li + li { border-top: 1px solid var(--line) }
.empty { color: var(--soft) }
.padded, figure { padding: 18px }
.badge {
  display: inline-block; padding: 1px 9px; border-radius: 11px; color: var(--tone); vertical-align: middle;
  background: color-mix(in srgb, var(--tone) 11%, transparent); font-size: 12px; line-height: 1.5; font-weight: 500; letter-spacing: 0;
}
h3 a, th a { display: inline-block; margin-right: 4px }
.lead a, .masthead time { white-space: nowrap }

.attention li { position: relative; display: flex; flex-wrap: wrap; gap: 6px 24px; align-items: center; padding-left: 38px }
.attention li::before { content: ""; position: absolute; left: 18px; top: 20px; width: 8px; height: 8px; border-radius: 50%; background: var(--tone) }
.attention div { flex: 1 1 420px }
.attention code { padding: 4px 9px; border-radius: 6px; background: var(--page); user-select: all }

.rule { display: grid; grid-template-columns: 3fr 2fr; gap: 8px 32px; align-content: start }
.rule:target { box-shadow: inset 3px 0 var(--info) }
.rule h3 { grid-column: 1 / -1 }
.rule h3 small { float: right; font-size: 12px }
.rule h4 { color: var(--soft); font-size: 12px; font-weight: 400 }
.rule > div > * + h4, .clause + .clause { margin-top: 8px }
.clause p { color: var(--ink) }
.clause ul { margin-left: 18px; list-style: disc }
.clause code, .examples code { display: inline-block; max-width: 100%; padding: 0 4px; border-radius: 4px; background: var(--page); white-space: pre-wrap }
.examples li { margin-top: 3px }
.examples small { display: inline-block; font-size: 12px }
blockquote { margin-top: 3px; padding-left: 10px; border-left: 2px solid var(--line); white-space: pre-line }
.columns { columns: 2; column-gap: 32px }
.columns li { break-inside: avoid; margin: 0; padding: 2px 0 }

input { width: 100%; margin-top: 10px; padding: 9px 17px; border: 1px solid var(--soft); border-radius: 10px; background: var(--card); color: inherit; font: inherit }
output { display: block; color: var(--soft); font-size: 13px }
output:not(:empty) { margin-top: 8px }
.findings li { margin-top: 6px; font-weight: 400 }
[hidden] { display: none !important }

.canary, .incident { display: grid; grid-template-columns: 1fr 1fr; gap: 10px 32px; align-items: center }
svg { display: block; width: 100%; overflow: visible }
svg text { fill: var(--soft); font-size: 11px }
.grid { stroke: var(--line) }
.allowed { fill: var(--good); opacity: 0.08 }
.limit { stroke: var(--soft); stroke-dasharray: 3 3 }
.range { stroke: var(--tone); stroke-width: 4; stroke-linecap: round }
circle { fill: var(--card); stroke: var(--tone); stroke-width: 3 }
.new { --tone: var(--faint); fill: var(--tone) }
.recurred { --tone: #d9962b; fill: var(--tone) }
figcaption { margin-top: 10px; font-size: 12px }
.key { margin-right: 14px }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 2px; background: var(--tone) }

.pair:has(section + section) { display: grid; grid-template-columns: 7fr 3fr; gap: 0 20px }
.pair section { display: flex; flex-direction: column }
.pair .card { flex: 1 }
figure { display: flex; flex-direction: column; justify-content: center }
.metrics { display: flex; flex-direction: column }
.metrics dl { flex: 1; display: grid; grid-template-columns: repeat(auto-fit, minmax(max(140px, 22%), 1fr)) }
.metrics p { padding: 10px 16px; border-top: 1px solid var(--line); color: var(--soft); font-size: 12px }
.metrics div { padding: 16px 8px 16px 16px; box-shadow: 1px 0 var(--line), 0 1px var(--line) }
.metrics dt, .metrics dd { color: var(--soft); font-size: 12px }
.metrics .value { color: var(--ink); font-size: 22px; font-weight: 600; letter-spacing: -0.02em }

table { width: 100%; border-collapse: collapse }
th, td { padding: 10px 18px; text-align: left; font-weight: 400 }
thead th { color: var(--soft); font-size: 12px }
tbody tr { border-top: 1px solid var(--line) }
tbody th { font-weight: 600 }
td .badge, .number { white-space: nowrap }
.controls tbody th { width: 48% }
.controls td { vertical-align: top }
.where { color: var(--soft) }
.zero { color: var(--soft) }
.counts { table-layout: fixed }
.counts thead th:first-child { width: 28% }
.counts .number { padding-left: 0 }
.legend { margin: 8px 0 16px; color: var(--soft); font-size: 12px }
.counts time { margin-right: 8px; color: var(--soft); font-weight: 400 }
.counts th, .counts td { padding-block: 7px }
.number { text-align: right; font-variant-numeric: tabular-nums }

.path { display: grid; grid-auto-flow: column; grid-auto-columns: 1fr; font-size: 12px; text-align: center }
.path li { --tone: var(--faint); position: relative; padding-top: 18px }
.path .reached { --tone: var(--good) }
.path .ahead { color: var(--soft) }
.path small { display: block; font-size: 11px }
.path li::before { content: ""; position: absolute; top: 1px; left: calc(50% - 6px); width: 8px; height: 8px; border: 2px solid var(--tone); border-radius: 50% }
.path .reached::before { background: var(--tone) }
.path li + li::after { content: ""; position: absolute; top: 6px; right: calc(50% + 10px); left: calc(10px - 50%); border-top: 2px solid var(--line) }
.path .reached + .reached::after { border-color: var(--good) }

.facts, .story li { display: grid; grid-template-columns: 120px 1fr; gap: 6px 16px }
.facts { padding: 16px 18px }
.story time { color: var(--soft) }

@media (max-width: 1080px) {
  .pair:has(section + section) { grid-template-columns: 1fr }
}
@media (max-width: 720px) {
  body { padding: 0 14px }
  h1 { font-size: 22px }
  .canary, .incident, .rule, .story li { grid-template-columns: 1fr }
  .facts { grid-template-columns: 84px 1fr }
  .columns { columns: 1 }
  .path { margin: 0 -12px; font-size: 11px }
  .path small { padding: 0 8px }
  thead { display: none }
  table, tbody { display: block }
  tbody tr { display: flex; flex-wrap: wrap; gap: 4px 10px; padding: 13px 18px }
  tbody tr:first-child { border: 0 }
  th, td, .counts th, .counts td { padding: 0 }
  tbody th { flex: 1 1 100% }
  .where { flex: 1 1 65% }
  .number { font-size: 12px }
  .counts .zero { display: none }
  .counts tbody tr:not(:has(td:not(.zero)))::after { content: "No match"; color: var(--soft); font-size: 12px }
  .number::before { content: attr(data-label) " "; color: var(--soft) }
}
`;
