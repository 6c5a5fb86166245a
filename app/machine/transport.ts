/** The Git settings for reaching a remote that apply to one clone alone. The mirror would not see them. */
import path from "node:path";
import { unique } from "../core/base/collections.ts";
import { tryGit } from "../git/run.ts";
import type { Enrolment } from "./clone.ts";

type Settings = Enrolment["transport"];

const KEYS = "^(credential\\.|http\\.|url\\.|core\\.sshcommand$)";

export const isToken = ([key, value]: Settings[number]): boolean =>
  key.endsWith(".extraheader") && /^authorization:/i.test(value);

async function loadOwnSettings(root: string): Promise<Settings> {
  const list = async (dir: string): Promise<string[]> =>
    ((await tryGit(dir, ["config", "--null", "--get-regexp", KEYS])) ?? "").split("\0").filter(Boolean);
  const everywhere = await list(path.parse(root).root);
  return (await list(root))
    .filter((entry) => !everywhere.includes(entry))
    .map((entry) => {
      const [key = "", ...value] = entry.split("\n");
      return [key, value.length > 0 ? value.join("\n") : "true"];
    });
}

/** Loads the settings to pin. Of a header that holds a token only its key is kept, since the token will expire. */
export async function loadTransport(root: string): Promise<Settings> {
  return (await loadOwnSettings(root)).map((each) => (isToken(each) ? [each[0], "Authorization:"] : each));
}

/** Puts the clone's present tokens into pinned settings. A token cannot change where a fetch goes, or what it runs. */
export async function withTokens(root: string, pinned: Settings): Promise<Settings> {
  const keys = unique(pinned.filter(isToken).map(([key]) => key));
  if (keys.length === 0) return pinned;
  const present = (await loadOwnSettings(root)).filter((each) => isToken(each) && keys.includes(each[0]));
  return [...pinned.filter((each) => !isToken(each)), ...present];
}
