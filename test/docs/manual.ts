/** The Markdown pages, and the real command definitions to hold them against. */
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Command } from "commander";
import { CATALOG } from "../../app/cli/catalog.ts";
import { buildProgram } from "../../app/cli/program.ts";
import { CHECKOUT } from "../support/sandbox.ts";

const FENCE = /^( *)```(\w*)\n([^]*?)^\1```$/gm;

export const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "SECURITY.md",
  "examples/policies/README.md",
  ...readdirSync(path.join(CHECKOUT, "docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export const readPage = (page: string) => readFileSync(path.join(CHECKOUT, page), "utf8");

export const proseOf = (page: string) => readPage(page).replace(FENCE, "");

export function blocksOf(page: string, language: string) {
  return [...readPage(page).matchAll(FENCE)]
    .filter((fence) => fence[2] === language)
    .map(([, indent, , text]) => text.replace(new RegExp(`^${indent}`, "gm"), ""));
}

const withSubcommands = (command: Command): Command[] => [
  command,
  ...command.commands.flatMap(withSubcommands),
];

export const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

/** The program as `thymus NAME` builds it, but with commands that do nothing and say nothing. */
export async function inertProgram(name: string) {
  const program = await buildProgram([name], () => {});
  for (const command of withSubcommands(program)) {
    command.configureOutput({ writeOut: () => {}, writeErr: () => {} });
    if (command.commands.length === 0) command.action(() => {});
  }
  return program;
}

/** Every command and subcommand, groups included. */
export async function allCommands() {
  const names = Object.values(CATALOG).flatMap((entries) => entries.map(({ name }) => name));
  const programs = await Promise.all(names.map(inertProgram));
  return programs.flatMap((program, index) =>
    withSubcommands(program.commands.find((command) => command.name() === names[index])),
  );
}
