import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { CHECKOUT } from "../support/sandbox.ts";
import { PAGES, proseOf, readPage } from "./manual.ts";

/** As GitHub derives them from headings. */
function anchorsOf(page: string) {
  return [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page: string) {
  return [...proseOf(page).matchAll(/\[([^\]]*)\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)].map(
    ([link, text, file, anchor]) => ({
      link,
      text,
      anchor,
      target: file ? path.join(path.dirname(page), file) : page,
    }),
  );
}

const exists = (file: string) => existsSync(path.join(CHECKOUT, file));

it.each(PAGES)("%s links to files, headings and functions that exist", (page) => {
  const dead = linksOf(page).filter(({ text, target, anchor }) => {
    if (!exists(target)) return true;
    const symbol = target.endsWith(".ts") && /^`(\w+)`$/.exec(text)?.[1];
    if (symbol) return !new RegExp(`^export [a-z ]+ ${symbol}\\b`, "m").test(readPage(target));
    return anchor !== undefined && !anchorsOf(target).includes(anchor);
  });
  expect(dead.map(({ link }) => link)).toEqual([]);
});

it.each(PAGES)("%s names source files that exist", (page) => {
  const named = proseOf(page).match(/(?<=[` ])(?:app|test|actions|\.ci)\/[\w./-]*\w(?=[` ])/g) ?? [];
  expect(named.filter((file) => !exists(file) && !exists(`${file}.test.ts`))).toEqual([]);
});

it("lists every page of the manual in the README", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !linked.includes(page))).toEqual([]);
});
