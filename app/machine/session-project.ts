/** The project of a transcript that does not name its own folder, from where its agent has put it. */
import { readdirSync } from "node:fs";
import path from "node:path";
import { unlessRefused } from "../core/base/errors.ts";
import { asObject, asString, parseJson } from "../core/base/json.ts";
import { readText } from "./private-files.ts";

/** Finds the folder in which a session of Gemini CLI or Cursor began. */
export function sessionFolderOf(file: string): string | undefined {
  const cursor = folderAbove(file, "agent-transcripts");
  if (cursor !== undefined) return cursorProject(cursor);
  const gemini = folderAbove(file, "chats");
  return gemini === undefined ? undefined : textIn(gemini, ".project_root")?.trim();
}

function folderAbove(file: string, name: string): string | undefined {
  const at = file.lastIndexOf(`${path.sep}${name}${path.sep}`);
  return at < 0 ? undefined : file.slice(0, at);
}

const textIn = (folder: string, name: string): string | undefined =>
  unlessRefused(() => readText(path.join(folder, name)));

/** Only the CLI records the folder. Otherwise there is just a lossy name, which counts if one folder alone has it. */
function cursorProject(store: string): string | undefined {
  const recorded = asString(asObject(parseJson(textIn(store, ".workspace-trusted") ?? ""))?.workspacePath);
  if (recorded !== undefined) return recorded;
  const [only, other] = foldersNamed(dashed(path.basename(store)), path.parse(store).root);
  return other === undefined ? only : undefined;
}

/** Ends in a dash, so that a prefix is a whole number of words. */
const dashed = (name: string): string => `${name}-`.replace(/[^a-zA-Z\d]+/g, "-").replace(/^-/, "");

function foldersNamed(rest: string, below: string): string[] {
  const entries = unlessRefused(() => readdirSync(below));
  if (!entries) return [];
  if (rest === "") return [below];
  return entries.flatMap((entry) => {
    const words = dashed(entry);
    return words !== "" && rest.startsWith(words)
      ? foldersNamed(rest.slice(words.length), path.join(below, entry))
      : [];
  });
}
