/** What to do about each part of the front page that is still empty. */
import type { Dashboard } from "../../core/status/detail.ts";
import { html, type Markup } from "../html.ts";
import { section } from "./page.ts";

type Step = [title: string, why: string, command: string];

export function renderNextSteps({ controls, evidence, incidents }: Dashboard): Markup | false {
  const steps: (Step | false)[] = [
    controls.length === 0 && [
      "Add policies",
      "This copies in a pack of them. Commit and merge it: only what is merged is enforced.",
      "thymus add github",
    ],
    evidence === null && ["Enrol each clone", "This wires a person's agents to the hook.", "thymus install"],
    evidence === null && [
      "Share counts",
      "No machine has shared counts yet. They hold no command or path, and canaries are judged by them.",
      "thymus sync --share",
    ],
    evidence === null &&
      incidents.length === 0 && [
        "When an agent goes wrong, record it",
        "This drafts an incident from its session, and the incident leads to a fix.",
        "thymus capture",
      ],
  ];
  const items = steps
    .filter((step) => step !== false)
    .map(
      ([title, why, command]) =>
        html`<li class="info">
          <div>
            <h3>${title}</h3>
            <p>${why}</p>
          </div>
          <code>${command}</code>
        </li>`,
    );
  return (
    items.length > 0 &&
    section(
      "next",
      "Next steps",
      "",
      html`<ol class="card attention">
        ${items}
      </ol>`,
    )
  );
}
