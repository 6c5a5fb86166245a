import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Metafile } from "esbuild";
import { ROOT } from "./options.ts";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
}

/** The licence of thymus and of every package that has code in the bundle. */
export function renderNotices(metafile: Metafile): string {
  const bundled = Object.values(metafile.outputs)
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0);
  const folders = bundled.flatMap(([file]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  const notices = [...new Set(folders)].map((folder) => noticeOf(path.resolve(ROOT, folder)));
  return [noticeOf(ROOT), ...new Set(notices.sort())].join(`\n${"-".repeat(80)}\n\n`);
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(path.join(folder, name), "utf8");
  const { name, version, license, author } = JSON.parse(read("package.json")) as Manifest;
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => read(file).replaceAll("\r\n", "\n").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = `By ${typeof author === "object" ? author.name : (author ?? "its authors")}. It ships no licence text.`;
  return `${name} ${version}${license ? ` (${license})` : ""}\n\n${texts.join("\n\n") || credit}\n`;
}
