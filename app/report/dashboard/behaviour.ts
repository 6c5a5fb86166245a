/** What a control does: a policy's rules with their examples, or a skill's description and limits. */
import { series } from "../../core/base/words.ts";
import { misfiringRule } from "../../core/evidence/by-rule.ts";
import { type Clause, ruleInWords, type Words } from "../../core/policy/rule-words.ts";
import type { Rule } from "../../core/records/rule.ts";
import type {
  ControlDetail,
  Dashboard,
  Example,
  PolicyDetail,
  RuleDetail,
  SkillDetail,
} from "../../core/status/detail.ts";
import type { ControlStatus } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";
import { linkToFile, ruleAnchor } from "./links.ts";
import { badge, folded, renderFacts, section, type Tone } from "./page.ts";

const DECISION_TONES: Record<Rule["decision"], Tone> = { deny: "bad", ask: "warn", warn: "info" };

/** What a rule's words would wrongly promise in these states. */
const IDLE: Partial<Record<ControlStatus["state"], string>> = {
  shadow: "Today it only logs what it would do",
  scheduled: "It is not in force yet",
  expired: "It is no longer in force",
  disabled: "It is not in force",
};

export function renderBehaviour(site: Dashboard, { state }: ControlStatus, detail: ControlDetail): Content {
  const note = IDLE[state];
  return detail.kind === "skill" ? renderSkill(site, detail, note) : renderPolicy(site, detail, note);
}

function renderPolicy(site: Dashboard, detail: ControlDetail & PolicyDetail, note?: string): Content {
  const { rules, dropped, context, examples } = detail;
  const passing = examples.filter(({ outcome }) => outcome === "pass");
  const list = (items: Content): Markup =>
    html`<ul class="card">
      ${items}
    </ul>`;
  return [
    rules.length > 0 &&
      section(
        "rules",
        "Rules",
        note ?? "The strictest decision wins",
        list(rules.map((each) => renderRule(site, detail, each))),
      ),
    dropped.length > 0 &&
      section(
        "dropped",
        "Rules that it drops",
        "The live version has them",
        list(
          dropped.map(
            (rule) =>
              html`<li>
                <h3>${rule.id}</h3>
                ${renderClauses(rule)}
              </li>`,
          ),
        ),
      ),
    passing.length > 0 &&
      section(
        "passes",
        "What it lets through",
        "From its tests",
        html`<div class="card padded">
          <ul class="examples columns">
            ${passing.map(renderExample)}
          </ul>
        </div>`,
      ),
    context !== undefined &&
      section(
        "context",
        "What every session is told",
        note,
        html`<div class="card padded"><blockquote>${context}</blockquote></div>`,
      ),
  ];
}

function renderRule(
  site: Dashboard,
  detail: ControlDetail & PolicyDetail,
  { rule, line, differs }: RuleDetail,
): Markup {
  const { id, decision, message } = rule;
  const examples = detail.examples.filter((example) => example.rule === id);
  return html`<li class="rule" id="${ruleAnchor(id)}">
    <h3>
      ${id} ${badge(decision, DECISION_TONES[decision])}
      ${differs && badge(differs === "new" ? differs : "changed", "info")}
      ${misfiringRule(detail.counts)?.rule === id && badge("most contested", "warn")}
      <small>${linkToFile(site, detail.file, `line ${line}`, line)}</small>
    </h3>
    <div>
      ${renderClauses(rule)}
      ${typeof differs === "object" && folded("In the live version", [renderClauses(differs), html`<blockquote>${differs.message}</blockquote>`])}
    </div>
    <div>
      <h4>The agent is told</h4>
      <blockquote>${message}</blockquote>
      ${
        examples.length > 0 &&
        html`<h4>${decision === "warn" ? "It warns of" : "It stops"}</h4>
          <ul class="examples">
            ${examples.map(renderExample)}
          </ul>`
      }
    </div>
  </li>`;
}

const renderWords = (words: Words): Content =>
  words.map((part) => (typeof part === "string" ? part : html`<code>${part.code}</code>`));

const renderClauses = (rule: Rule): Markup[] => ruleInWords(rule).map(renderClause);

function renderClause({ opening, alternatives }: Clause): Markup {
  const [only] = alternatives;
  if (alternatives.length < 2)
    return html`<div class="clause"><p>${renderWords(opening)}${only && [" ", renderWords(only)]}.</p></div>`;
  const items = alternatives.map(
    (words, index) => html`<li>${renderWords(words)}${index < alternatives.length - 1 ? "; or" : "."}</li>`,
  );
  return html`<div class="clause">
    <p>${renderWords(opening)}</p>
    <ul>
      ${items}
    </ul>
  </div>`;
}

const GIVEN = new Map([
  ["cwd", "in the folder"],
  ["content", "writing"],
  ["result", "with the output"],
  ["branch", "on the branch"],
  ["pushes", "pushing to"],
  ["commits", "committing"],
  ["before", "where the file held"],
  ["loses", "losing others' work in"],
  ["loses nothing", "losing no work"],
  ["loses own", "losing the session's own work"],
  ["loses others", "losing others' work"],
  ["loses unsaved", "losing what cannot be saved"],
  ["exists true", "where the path exists"],
  ["exists false", "where the path is new"],
  ["tracked true", "where the file is tracked"],
  ["tracked false", "where the file is not tracked"],
]);

const givenInWords = ([name, value]: [string, string]): string =>
  GIVEN.get(`${name} ${value}`) ?? `${GIVEN.get(name) ?? `given ${name}:`} ${value}`;

function renderExample({ call, given, expected, outcome }: Example): Markup {
  return html`<li>
    <code>${call}</code> ${given.length > 0 && html`<small>${given.map(givenInWords).join("; ")}</small>`}
    ${expected !== outcome && badge(`its test expects: ${expected}`, "bad")}
  </li>`;
}

function renderSkill(site: Dashboard, skill: SkillDetail, note?: string): Markup {
  const { description, instructions, permissions, prompts } = skill;
  const { tools, network, write_requires_approval: asks } = permissions;
  const quoted = (name: string, texts: string[]): [string, Content][] =>
    texts.length > 0 ? [[name, texts.map((text) => html`<blockquote>${text}</blockquote>`)]] : [];
  return section(
    "skill",
    "What it is for, and may do",
    note,
    renderFacts([
      ["Description", description ?? "It has none that can be read."],
      ["Instructions", linkToFile(site, instructions)],
      ["Tools", series(tools) || "None"],
      ["Network", network ? "Allowed" : "Not allowed"],
      ["Writing files", asks ? "A person must approve" : "Needs no approval"],
      ...quoted("Meant for", prompts.chosen),
      ...quoted("Not meant for", prompts.notChosen),
    ]),
  );
}
