/** Owners whose clones enrol themselves, written `HOST/OWNER`, and which remotes are theirs. */
import { ThymusError } from "../core/base/errors.ts";

const HOST = String.raw`[a-z\d][a-z\d.-]*`;
/** No name can climb out of its owner, by dots or by an escape. */
const NAME = String.raw`(?!\.+(?:/|$))[\w.][\w.-]*`;
const PATH = `${NAME}(?:/${NAME})+`;
const USER = String.raw`\w[\w.-]*@`;

const OWNER = new RegExp(String.raw`^${HOST}(:\d+)?(/${NAME})+$`, "i");
const FORMS = [
  String.raw`(?<scheme>https?://)(?:[^/@\\?#\s]*@)?(?<host>${HOST})(?<port>:\d+)?/(?<path>${PATH})`,
  String.raw`(?<scheme>ssh://${USER}|ssh://)(?<host>${HOST})(?<port>:\d+)?/(?<path>${PATH})`,
  `(?<user>${USER})?(?<host>${HOST}):(?<path>${PATH})`,
].map((form) => new RegExp(`^${form}/?$`, "i"));

/** Reads an owner as a person gives it. */
export function parseOwner(given: string): string {
  const owner = given.replace(/^https:\/\/|\/+$/gi, "").toLowerCase();
  if (OWNER.test(owner)) return owner;
  throw new ThymusError(
    `--trust cannot be "${given}".`,
    "Give a host and an owner, such as github.com/example-org. A port follows the host, and there are no wildcards.",
  );
}

/**
 * Finds the owner that a remote is of, and the URL to fetch it by. That is built from the parts that were checked, so it
 * holds no password of the clone's. Plain HTTP proves no host, and counts only on this machine.
 */
export function ownerOf(
  remote: string,
  owners: readonly string[],
): { owner: string; url: string } | undefined {
  const parts = FORMS.map((form) => form.exec(remote)?.groups).find(Boolean);
  if (!parts) return undefined;
  const { scheme, user = "", host = "", port = "", path = "" } = parts;
  if (/^http:/i.test(scheme ?? "") && !/^(localhost|127\.0\.0\.1)$/.test(host)) return undefined;
  const isUsual = port === (/^ssh:/i.test(scheme ?? "") ? ":22" : ":443");
  const place = `${host}${isUsual ? "" : port}/${path}`.toLowerCase();
  const owner = owners.find((each) => place.startsWith(`${each}/`));
  if (owner === undefined) return undefined;
  return { owner, url: scheme ? `${scheme}${host}${port}/${path}` : `${user}${host}:${path}` };
}
