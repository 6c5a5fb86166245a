/** Finding a control by what it does. The table is whole without the script, which only hides rows and shows rules. */
import { ruleInWords, sentenceOf } from "../../core/policy/rule-words.ts";
import type { ControlDetail, Dashboard } from "../../core/status/detail.ts";
import type { ControlStatus } from "../../core/status/overview.ts";
import { type Content, html, Markup } from "../html.ts";
import { controlFile, ruleAnchor } from "./links.ts";

/**
 * Allowed by its hash. The rules that hold the most words of the query are shown, so that a pasted command or denial
 * finds its rule. A word matches at the start of a word, less its ending: "deleting" finds "deletes".
 * A leading dot counts: "env" finds ".env", but not the reverse.
 */
export const SEARCH_SCRIPT = String.raw`
const input = document.getElementById("search");
const wordsOf = (text) => text.toLowerCase().match(/(?<![\p{L}\p{N}])\.?[\p{L}\p{N}]+/gu) ?? [];
const textOf = (element) => " " + wordsOf(element.dataset.words).join(" ").replace(/\.(\S+)/g, "$& $1");
const rows = [...document.querySelectorAll(".findings")].map((list) => ({
  row: list.closest("tr"),
  own: textOf(list),
  rules: [...list.children].map((item) => ({ item, text: textOf(item) })),
}));
const FILLERS = /^(a|an|the|to|of|in|on|by|for|is|my|that|what|why)$/;
function search() {
  const terms = [...new Set(wordsOf(input.value))]
    .filter((word, _, all) => all.length === 1 || !FILLERS.test(word))
    .map((word) => " " + word.replace(/(?<=.{3})(ing|ed|es|e|s)$/, ""));
  const score = (text) => terms.filter((term) => text.includes(term)).length;
  const scoreOf = ({ own, rules }) => Math.max(score(own), ...rules.map(({ text }) => score(own + text)));
  const best = Math.max(...rows.map(scoreOf), Math.min(terms.length, 1));
  for (const each of rows) {
    each.row.hidden = scoreOf(each) < best;
    for (const { item, text } of each.rules) item.hidden = score(text) === 0 || score(each.own + text) < best;
  }
  const found = rows.filter(({ row }) => !row.hidden).length;
  const partly = found > 0 && best < terms.length ? ", by " + best + " of " + terms.length + " words" : "";
  document.querySelector("output").value = terms.length ? "Found " + found + " of " + rows.length + partly + "." : "";
}
input.hidden = false;
input.addEventListener("input", search);
addEventListener("pageshow", search);
if (location.hash === "#search") input.focus();
`;

export function renderSearch(table: Markup): Content {
  return [
    html`<input
        id="search"
        type="search"
        aria-label="Find a control by what it does"
        placeholder="Find by a command, a path or a few words"
        hidden
      /><output for="search"></output>`,
    table,
    new Markup(`<script>${SEARCH_SCRIPT}</script>`),
  ];
}

/** Renders the words by which a control is found, and its rules, each hidden until a search finds it. */
export function renderFindings(site: Dashboard, { control, purpose, state, hash }: ControlStatus): Markup {
  const detail = site.controlDetails.get(control);
  const rules = detail?.kind === "policy" ? detail.rules : [];
  const examples = detail?.kind === "policy" ? detail.examples : [];
  const items = rules.map(({ rule }) => {
    // A rule is found by what it stops, and not by what it excuses.
    const stopped = ruleInWords({ ...rule, except: undefined }).map(sentenceOf);
    const calls = examples.filter((example) => example.rule === rule.id).map(({ call }) => call);
    const words = [rule.id, rule.decision, rule.message, ...stopped, ...calls];
    return html`<li data-words="${words.join(" ")}" hidden>
      <a href="${controlFile(control)}#${ruleAnchor(rule.id)}">${rule.id}</a> ${rule.message}
    </li>`;
  });
  const words = [control, purpose, state, ...(detail ? wordsAbout(detail) : [hash])];
  return html`<ul class="findings" data-words="${words.join(" ")}">
    ${items}
  </ul>`;
}

function wordsAbout(detail: ControlDetail): (string | undefined)[] {
  const own =
    detail.kind === "policy"
      ? [detail.context]
      : [detail.description, ...detail.permissions.tools, ...detail.prompts.chosen];
  return [detail.constraint?.statement, ...detail.incidents, ...own];
}
