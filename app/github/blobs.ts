import { sum } from "../core/base/collections.ts";
import { blobId } from "../core/base/digest.ts";
import { ThymusError } from "../core/base/errors.ts";
import type { Files, TreeFile } from "../core/records/files.ts";
import type { Api } from "./client.ts";
import { ask, isGitHubFailure } from "./errors.ts";
import { queryRepository } from "./graphql.ts";
import { shelfOf, type ObjectCache } from "./object-cache.ts";
import type { FileEntry } from "./trees.ts";

const MB = 1024 * 1024;
/** GraphQL cuts a blob's text here. */
const MAX_TEXT_BYTES = 512_000;
/** Small enough to finish inside GraphQL's ten seconds. */
const BATCH = { blobs: 200, bytes: 4 * MB };
/** Everything read for one commit is in memory at once. */
const MAX_TOTAL_BYTES = 512 * MB;
const PARALLEL_READS = 4;
const SHA1_DIGITS = 40;

interface Blob {
  bytes: Uint8Array;
  /** By mode and path. A file's record is parsed once for each object, so the same one is handed out again. */
  files: Map<string, TreeFile>;
}

/** Gives entries their content. Every blob is hashed again, so none is cut or re-encoded unnoticed. */
export async function loadFiles(
  api: Api,
  cache: ObjectCache,
  entries: ReadonlyMap<string, FileEntry>,
): Promise<Files> {
  const shelf = shelfOf<Blob>(cache, api.name, "blob");
  const blobs = [...entries.values()].filter(({ mode }) => mode !== "submodule");
  const sizes = new Map(blobs.map(({ oid, size }) => [oid, size]));
  if (blobs.some(({ oid }) => oid.length !== SHA1_DIGITS)) {
    throw new ThymusError(
      "This repository names its objects by SHA-256, and thymus can read only SHA-1 repositories.",
      "Keep the governed files in a SHA-1 repository, which is what GitHub makes by default.",
    );
  }
  if (sum(sizes.values()) > MAX_TOTAL_BYTES) {
    throw new ThymusError(
      `The governed files hold more than ${MAX_TOTAL_BYTES / MB} MB, too much to read through GitHub's API.`,
      "Remove old traces or corpus files.",
    );
  }

  // Held here as well, since the cache may evict one while the next is loading.
  const contents = new Map<string, Blob>();
  const keep = (oid: string, bytes: Uint8Array): void => {
    const blob = { bytes, files: new Map<string, TreeFile>() };
    contents.set(oid, blob);
    shelf.set(oid, blob);
  };
  const missing = (): [string, number][] => [...sizes].filter(([oid]) => !contents.has(oid));

  for (const oid of sizes.keys()) {
    const cached = shelf.get(oid);
    if (cached) contents.set(oid, cached);
  }
  for (const batch of batchesOf(missing().filter(([, size]) => size <= MAX_TEXT_BYTES))) {
    for (const [oid, bytes] of await loadTexts(api, batch)) keep(oid, bytes);
  }
  const rest = missing();
  while (rest.length > 0) {
    const next = rest.splice(0, PARALLEL_READS);
    await Promise.all(next.map(async ([oid]) => keep(oid, await loadBlob(api, oid))));
  }

  return new Map([...entries].map(([path, entry]) => [path, fileAt(path, entry, contents.get(entry.oid))]));
}

/** A submodule has no blob. */
function fileAt(path: string, entry: FileEntry, blob: Blob | undefined): TreeFile {
  const key = `${entry.mode} ${path}`;
  const file = blob?.files.get(key) ?? { ...entry, read: () => blob?.bytes ?? new Uint8Array() };
  blob?.files.set(key, file);
  return file;
}

function* batchesOf(blobs: [oid: string, size: number][]): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const [oid, size] of blobs) {
    if (batch.length === BATCH.blobs || bytes + size > BATCH.bytes) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(oid);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** Those of the blobs that GraphQL returns intact. The others are left to REST. */
async function loadTexts(api: Api, oids: string[]): Promise<Map<string, Uint8Array>> {
  const fields = oids.map((oid, n) => `b${n}: object(oid: ${JSON.stringify(oid)}) { ... on Blob { text } }`);
  const answer = await queryRepository<Record<string, { text?: string | null } | null>>(api, {
    doing: "read files",
    needs: "contents: read",
    text: `query Blobs($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { ${fields.join("\n")} }
    }`,
  }).catch((thrown: unknown) => {
    if (isGitHubFailure(thrown)) return undefined;
    throw thrown;
  });

  const texts = oids.map((oid, n) => [oid, Buffer.from(answer?.[`b${n}`]?.text ?? "")] as const);
  return new Map(texts.filter(([oid, bytes]) => blobId(bytes) === oid));
}

async function loadBlob({ octokit, name }: Api, oid: string): Promise<Uint8Array> {
  const { data } = await ask(`read the blob ${oid}`, "contents: read", () =>
    octokit.rest.git.getBlob({ ...name, file_sha: oid }),
  );
  const bytes = Buffer.from(data.content, data.encoding === "base64" ? "base64" : "utf8");
  if (blobId(bytes) === oid) return bytes;
  throw new ThymusError(
    `What GitHub sent for the blob ${oid} does not hash to that id.`,
    "Try again, and check any proxy between here and GitHub.",
  );
}
