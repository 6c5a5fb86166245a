/** A skill is documentation, where `API_KEY=abc123` shows how to pass a key. So its secrets are told from its samples. */
import { type Diagnostic, error, warning } from "../base/diagnostics.ts";
import type { SkillControl } from "../records/snapshot.ts";
import { findSecrets, type Secret } from "../redaction/secrets.ts";
import { locationOf, textsOf } from "./content.ts";

export interface SkillSecret extends Secret {
  /** No machine made it up, so it may be a sample as well as a person's weak password. */
  doubtful: boolean;
}

const MOST_PER_FILE = 5;
const BY_CONTEXT = ["named-secret", "password", "authorization", "cookie", "url-credential"];

/** A word comes before any that begins it. */
const SAMPLE_WORDS = new RegExp(
  "pass(?:word|wd|phrase)?|pwd?|secret|token|key|api|auth|access|user(?:name)?|admin|root|guest|default|mysql|my|your|" +
    "the|new|old|some|super|very|secure|strong|test(?:ing)?|demo|sample|dummy|fake|mock|local|dev(?:elopment)?|" +
    "hardcoded|value|here|change|me|foo|bar|baz|abc|def|xyz|db|postgres|redis|mongo|minio|github|sk|ghp",
  "gi",
);
/** Published by their vendors: the keys of Azure's storage and Cosmos DB emulators, and the claims of jwt.io's token. */
const PUBLISHED = /Eby8vdM02xNOcqFlqUwJ|C2y6yDjf5\/R\+ob0N8A7C|\.eyJzdWIiOiIxMjM0NTY3ODkw/;
/** Made to be shipped to browsers: Stripe's and Mapbox's publishable keys, Supabase's and PostHog's. */
const PUBLIC_PREFIX = /^(pk[_.]|sb_publishable_|phc_)/;
const SENTRY_HOST = /^@[\w.-]*\bsentry\.io\b/;
const SAMPLE_HOST = /^@(localhost|127\.0\.0\.1|[\w-]+|[\w.-]*\b(example(\.\w+)?|test|invalid))(?![\w.-])/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function isSample(value: string): boolean {
  const [letters, digits] = [value.replace(/[^a-z]/gi, ""), value.replace(/\D/g, "")];
  return (
    PUBLISHED.test(value) ||
    PUBLIC_PREFIX.test(value) ||
    /example|^(\w+[_-])?your[_-]/i.test(value) ||
    /abcdefgh/i.test(letters) ||
    digits.includes("12345678") ||
    /^[a-z_-]{0,12}123(45?6?)?\W?$/i.test(value) ||
    ("1234567".startsWith(digits) && letters.replace(SAMPLE_WORDS, "") === "")
  );
}

/** Tells `f81d4fae7dec` from `localpass2`: people's words seldom switch between letters, capitals and digits. */
function looksGenerated(value: string): boolean {
  const switches = value.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return !UUID.test(value) && value.length >= 10 && switches >= Math.min(Math.max(4, value.length / 5), 8);
}

/** Finds the secrets in a skill's text, leaving out plain samples and identifiers that are meant to be public. */
export function secretsInSkill(text: string): SkillSecret[] {
  return findSecrets(text).flatMap((secret) => {
    const { kind, start, end } = secret;
    const [value, after] = [text.slice(start, end), text.slice(end, end + 256)];
    if (isSample(value) || (SENTRY_HOST.test(after) && !value.includes(":"))) return [];
    const opensRealHost = kind === "url-credential" && after.startsWith("@") && !SAMPLE_HOST.test(after);
    return { ...secret, doubtful: BY_CONTEXT.includes(kind) && !opensRealHost && !looksGenerated(value) };
  });
}

/** Checks a skill on its way in for secrets. Once it is in the tree, the gate looks for them in every record. */
export function checkSecrets(skill: SkillControl): Diagnostic[] {
  return textsOf(skill).flatMap(({ path, text }) =>
    secretsInSkill(text)
      .sort((a, b) => Number(a.doubtful) - Number(b.doubtful))
      .slice(0, MOST_PER_FILE)
      .map(({ kind, start, doubtful }) => {
        const at = locationOf(path, text, start);
        return doubtful
          ? warning(at, "possible-secret", `This may be a secret (${kind}).`, "Check that it is a sample.")
          : error(at, "secret", `This looks like a secret (${kind}).`, "Put a placeholder in its place.");
      }),
  );
}
