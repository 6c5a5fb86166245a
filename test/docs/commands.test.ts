import { readdirSync } from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { CHECKOUT } from "../support/sandbox.ts";
import { allCommands, blocksOf, inertProgram, nameOf, PAGES, proseOf, readPage } from "./manual.ts";

const commands = await allCommands();
const root = await inertProgram("help");
const GLOBAL_FLAGS = ["--help", ...root.options.map(({ long }) => long)];

const flagsIn = (text: string) => [...new Set(text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [])];

/** The words after each `thymus` that a script runs, up to a comment, pipe or redirect. */
function invocationsIn(script: string) {
  const starts = /(?:^|^\$ |&& |^\w+=(?:"[^"]*"|\S*) )thymus((?: +(?:'[^']*'|"[^"]*"|[^\s'"#|&<>]+))*)/gm;
  return [...script.matchAll(starts)].map(([, rest]) =>
    (rest.match(/'[^']*'|"[^"]*"|\S+/g) ?? []).map((word) => word.replace(/^(['"])(.*)\1$/, "$2")),
  );
}

async function parseFault(words: string[]) {
  const program = await inertProgram(words.find((word) => !word.startsWith("-")));
  try {
    await program.parseAsync(words, { from: "user" });
    return [];
  } catch (thrown) {
    return thrown.exitCode === 0 ? [] : [`thymus ${words.join(" ")}: ${thrown.message}`];
  }
}

const parseFaults = async (script: string) =>
  (await Promise.all(invocationsIn(script).map(parseFault))).flat();

/** A mention may have placeholders and leave out what is required, so only its names are checked. */
function mentionFaults(text: string) {
  return [...text.matchAll(/[`"](thymus [a-z][^`"]*)[`"]/g)].flatMap(([, mention]) => {
    // This one is a message to an agent.
    if (/^thymus allow( \w+| because .+)?$/.test(mention)) return [];
    const command = commands.findLast((each) => `${mention} `.startsWith(`${nameOf(each)} `));
    if (!command) return [mention];
    const known = [...GLOBAL_FLAGS, ...command.options.map(({ long }) => long)];
    const flags = flagsIn(mention.replace(/'[^']*'| -- .*/g, ""));
    return flags.every((flag) => known.includes(flag)) ? [] : [mention];
  });
}

it("can tell a wrong command line from a right one", async () => {
  const script = `thymus gate --base main # fine\ncd x && thymus gate\nA="b c" thymus try --fr 2h\nthymus frob`;
  expect(await parseFaults(script)).toHaveLength(3);
  expect(mentionFaults("`thymus gate`, `thymus skill seal --write` and `thymus frob`")).toHaveLength(2);
});

it.each(PAGES)("%s shows only commands and options that exist", async (page) => {
  const scripts = ["sh", "console", "text"].flatMap((language) =>
    // Output may begin with the word too, so there only a line after a prompt is a command.
    blocksOf(page, language).map((text) => (language === "sh" ? text : text.replace(/^(?!\$ ).*/gm, ""))),
  );
  expect([...(await parseFaults(scripts.join("\n"))), ...mentionFaults(proseOf(page))]).toEqual([]);
});

it.each(commands.map(nameOf))("%s --help has examples of it, which parse", async (name) => {
  const command = commands.find((each) => nameOf(each) === name);
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split("\nExamples:\n")[1].trimEnd().replace(/^ +/gm, "");
  const invoked = invocationsIn(examples).map((words) => `thymus ${words.join(" ")} `);
  expect(invoked.filter((line) => line.startsWith(`${name} `))).toHaveLength(examples.split("\n").length);
  expect(await parseFaults(examples)).toEqual([]);
});

describe("docs/reference/commands.md", () => {
  const page = readPage("docs/reference/commands.md");

  it("has one row for each command, with exactly its options", () => {
    const rows = [...page.matchAll(/^\| `(thymus(?: [a-z]+)+)[^|]*\|[^|]*\|(.*)/gm)];
    const documented = rows.map(([, name, options]) => [name, flagsIn(options).sort()]);
    const defined = commands
      .filter((command) => command.commands.length === 0)
      .map((command) => [nameOf(command), command.options.map(({ long }) => long).sort()]);
    expect(documented).toEqual(defined);
    expect(flagsIn(page.split("\n## ")[0])).toEqual(expect.arrayContaining(GLOBAL_FLAGS));
  });

  it("leads to every variable of thymus's own that the code reads", () => {
    const sources = readdirSync(path.join(CHECKOUT, "app"), { recursive: true, encoding: "utf8" })
      .filter((file) => /\.(ts|yml)$/.test(file))
      .map((file) => readPage(`app/${file}`));
    // `doctor` and `install` set the probe's variable for themselves.
    const used = new Set(sources.join().match(/\bTHYMUS_(?!PROBE)[A-Z_]+/g));
    const pages = [page, readPage("docs/guides/github-app.md")].join();
    expect(used).toContain("THYMUS_HOME");
    expect([...used].filter((name) => !pages.includes(name))).toEqual([]);
  });
});
