/** Where names lead: to a page of the site, or to a file, a commit or a pull request of the repository. */
import { sha256 } from "../../core/base/digest.ts";
import { ROOT } from "../../core/records/files.ts";
import type { Dashboard } from "../../core/status/detail.ts";
import type { Happening } from "../../core/status/overview.ts";
import { type Content, html, type Markup } from "../html.ts";

/** Safe in a URL and on a disk that ignores case. A name that had to change gets a digest, so no two collide. */
function safeName(kind: string, name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z0-9.-]+/g, "_")
    .slice(0, 80);
  return `${kind}-${plain}${plain === name ? "" : `_${sha256(name).slice(0, 8)}`}`;
}

export function controlFile(key: string): string {
  const at = key.lastIndexOf("/");
  return `${safeName(key.slice(0, at).replace(/\W+/g, "_"), key.slice(at + 1))}.html`;
}

export const incidentFile = (id: string): string => `${safeName("incident", id)}.html`;

export const ruleAnchor = (id: string): string => safeName("rule", id);

/** Links a record's name to its page, or its path to its file. A fix's URL is never linked: a record's author chose it. */
export function linkTo(site: Dashboard, name: string): Markup {
  if (name.startsWith(`${ROOT}/`)) return linkToFile(site, name);
  const file = site.controls.some(({ control }) => control === name)
    ? controlFile(name)
    : site.incidentDetails.has(name) && incidentFile(name);
  return file ? html`<a href="${file}">${name}</a>` : html`${name}`;
}

function inRepository({ url }: Dashboard, rest: string, text: Content): Markup {
  return url === undefined ? html`${text}` : html`<a href="${url}${rest}">${text}</a>`;
}

export const linkToRepository = (site: Dashboard, text: Content): Markup => inRepository(site, "", text);

/** Links to a file as it is in the commit that the site shows. */
export function linkToFile(site: Dashboard, path: string, text: Content = path, line?: number): Markup {
  const names = path.split("/");
  if (names.includes("..")) return html`${text}`;
  const address = names.map((name) => encodeURIComponent(name.replace(/\p{Surrogate}/gu, "\ufffd")));
  return inRepository(site, `/blob/${site.commit}/${address.join("/")}${line ? `#L${line}` : ""}`, text);
}

export function linkToCommit(site: Dashboard, commit: string): Markup {
  return inRepository(site, `/commit/${commit}`, html`<code>${commit.slice(0, 8)}</code>`);
}

/** Links to the pull request that GitHub named in the subject of a merge or a squash. A rebase names none. */
export function linkToPullRequest(site: Dashboard, { subject }: Happening): Markup | undefined {
  const [, merged, squashed] = /^Merge pull request #(\d+) |\(#(\d+)\)$/.exec(subject) ?? [];
  const number = merged ?? squashed;
  if (number === undefined || site.url === undefined) return undefined;
  return inRepository(site, `/pull/${number}`, `pull request ${number}`);
}
