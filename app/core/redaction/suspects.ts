/**
 * What may be a secret. Replay loses little by a wrong guess, so redaction removes these; the gate, where a wrong
 * guess would refuse a change, keeps to `findSecrets`.
 */
import type { JsonObject } from "../base/json.ts";
import { SECRET_NAME } from "./secret-shapes.ts";
import { isPlaceholder, REDACTED, redactText } from "./secrets.ts";

const VALUE = String.raw`(?:"([^"\n]{1,500})"|'([^'\n]{1,500})'|([^\s"'\`;&|<>()]{1,500}))`;
const LATER = String.raw`[^\n|;&]{0,300}?`;

/** Commands that read a password from their standard input. */
const TAKES_PASSWORD = String.raw`(?:sudo -S|chpasswd|password-stdin|with-token|secrets? (?:put|set|create))\b`;

/** Each ends where a password begins. */
const BEFORE_PASSWORD = [
  String.raw`\b(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub|ipmitool)\b${LATER} -P ?`,
  String.raw`\bldap\w{3,6}\b${LATER} -w ?`,
  String.raw`\b(?:7za?|rar|unrar)\b${LATER} -p`,
  String.raw`\b(?:mongo(?:dump|restore|export|import)?|cqlsh|cypher-shell)\b${LATER} -p ?`,
  String.raw`\bopenssl (?:enc|aes)${LATER} -[kK] `,
  String.raw`\bhtpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,100} `,
  String.raw`\b(?:smb\w{3,8}|rpcclient|winexe|net)\b${LATER} (?:-U ?|--user[ =])["']?[\w.@/\\-]{1,100}%`,
  String.raw`\bsqlplus (?:-\w )?\w{1,100}/`,
  String.raw`\bhttps? ${LATER}(?:-a|--auth)[ =][\w.-]{1,100}:`,
  String.raw`\bcurl\b${LATER} (?:-b|--cookie) (?=["']?[\w.-]{1,80}=)`,
  String.raw`\bredis-cli\b${LATER} (?:AUTH|auth) `,
  String.raw`\bssh-keygen\b${LATER} -[NP] ?`,
  String.raw`\bsecurity add-\w{1,10}-password\b${LATER} -w ?`,
  String.raw`\b(?:mysqladmin|nmcli)\b${LATER} password `,
  String.raw`\brabbitmqctl (?:add_user|change_password) \S{1,100} `,
  String.raw`\bmc alias set (?:\S{1,200} ){3}`,
  String.raw`\blftp\b${LATER} -u ?[\w.@-]{1,100},`,
  String.raw`\b(?:secrets set|vault (?:kv put|write))\b${LATER} \w{1,100}=`,
  String.raw`\b${TAKES_PASSWORD}${LATER}<<< ?`,
  String.raw`\bcreate secret\b[^\n|;&]{0,300}? --from-literal[ =][\w.-]{1,100}=`,
  String.raw`\bput-parameter\b${LATER} --value[ =]`,
  String.raw`\bvault login (?!-)`,
  String.raw`(?: -(?:store|key)pass| --secret-string|[ -]authtoken) `,
  String.raw`\b[A-Z_]{0,40}_PW=`,
  String.raw`<(?:[Pp]assword|[Ss]ecret|[Tt]oken)>`,
  String.raw`\bname: \w{0,60}(?:PASSWORD|SECRET|TOKEN|KEY)\s{1,40}value: `,
].map((lead) => new RegExp(lead + VALUE, "dg"));

const LITERAL = String.raw`(?:\\?"([^"\\\n]{1,500})\\?"|'([^'\n]{1,500})')`;
const QUOTE = String.raw`\\?["']`;
const ANY_LITERAL = String.raw`${QUOTE}[^"'\n]{0,100}${QUOTE}`;
const COMMA = String.raw`\s{0,9},\s{0,40}`;
const CODE_NAME = String.raw`(?:t?otp|(?:otp|2fa|mfa|sms|auth|verification|recovery|one[_-]?time)[_-]?code|passcode|pin)`;
const FIELD = String.raw`(?:pass(?:word|wd|phrase|code)|\b(?:pwd|t?otp|pin)\b)`;
const NAME = String.raw`(?:${SECRET_NAME}|_PW)`;

/** In each, the last group that matched is a password. Case is ignored. */
const AROUND_PASSWORD = [
  // A Dockerfile's `ENV NAME value`, and the shells that set a variable so.
  String.raw`(?:\b(?:ENV|setenv|setx)|\bset -\w{1,3}) \w{0,60}${NAME} (?!=)${VALUE}`,
  // A setting that a command stores, a header, a parameter of a URL, and one of a connection string.
  String.raw`\bconfig(?:ure)?(?:[ :]set| --\w{1,10})? [\w./:-]{0,200}${NAME}[ =](?!-)${VALUE}`,
  String.raw` (?:-H|--header) ${QUOTE}[\w-]{0,60}${NAME}: ?([^\s"'\\]{1,500})`,
  String.raw`[?&][\w-]{0,60}${NAME}=([^\s"'\\&#]{1,500})`,
  String.raw`; ?pwd=([^\s"'\\;]{1,200})`,
  // What is piped to a command that reads a password.
  String.raw`\b(?:echo(?: -n)?|printf(?: ["']?%s(?:\\n)?["']?)?) ${VALUE} ?\| ?${LATER}${TAKES_PASSWORD}`,
  // A name and then its value or its default, as in `define` and `getenv`.
  String.raw`\(\s{0,9}${QUOTE}[\w.-]{0,60}${NAME}${QUOTE}${COMMA}(?:default ?= ?)?${LITERAL}`,
  String.raw`${NAME}(?:${QUOTE}[)\]])? {0,3}(?:\|\||\?\?|\?:|\bor\b|\]? ?=(?<=\] ?=)) {0,3}${LITERAL}`,
  String.raw`\$\{\w{0,60}${NAME}:?[-=]([^}\s]{1,200})\}`,
  // An account and then its password.
  String.raw`(?:auth ?[=:] ?[(\[]|(?:auth|login|authenticate|credentials?|\.basic)\()\s{0,9}${ANY_LITERAL}${COMMA}${LITERAL}`,
  String.raw`(?<![\w.-])[\w.-]{1,100}:([^\s"'/]{1,200})@(?:tcp[46]?\(|unix\(|/\w)`,
  // A line of `.pgpass`: host, port, database, account and password.
  String.raw`(?<![^\s"'])[\w.*-]{1,100}:(?:\d{4,5}|\*):(?:[a-z_][\w-]{0,63}|\*):(?:[a-z_][\w.@-]{0,63}|\*):([^\s"']{1,200}?)(?=\\n|[\s"']|$)`,
  String.raw`${QUOTE}(?:auth|identitytoken)${QUOTE}\s{0,9}:\s{0,9}${QUOTE}([\w+/]{8,4000}={0,2})${QUOTE}`,
  // What a script types into a field.
  String.raw`\b(?:fill|type|setValue)[( ]${QUOTE}?[^\n,()]{0,100}?${FIELD}[^\n, ()]{0,60}(?:${COMMA}| )${LITERAL}`,
  String.raw`${FIELD}[^\n()]{0,80}\)\s{0,40}\.(?:fill|type|send_?keys|setValue|pressSequentially)\(${LITERAL}`,
  String.raw`${FIELD}[^\n()]{0,80}\)\.value ?= ?${LITERAL}`,
  String.raw`(?<![a-z])${CODE_NAME}(?:${QUOTE})?(?: ?[:=] ?| )(?:${QUOTE})?(\d{4,10})\b`,
].map((pattern) => new RegExp(pattern, "dgi"));

const FIELD_NAME = new RegExp(FIELD, "i");
const WHOLE_CODE_NAME = new RegExp(`^${CODE_NAME}$`, "i");

/** Tells whether an argument's name marks a one-time code or a PIN. */
export function isCodeName(name: string): boolean {
  return WHOLE_CODE_NAME.test(name);
}

/** Tells whether an argument is what a tool types into a field that its other arguments describe as a password's. */
export function isTypedPassword(input: JsonObject, key: string): boolean {
  const isTyped = (name: string): boolean => /^(text|value|keys|input)$/i.test(name);
  return (
    isTyped(key) &&
    Object.entries(input).some(
      ([name, value]) =>
        !isTyped(name) && typeof value === "string" && value.length <= 200 && FIELD_NAME.test(value),
    )
  );
}

const RUN = /[A-Za-z0-9][\w+-]{11,}/g;
const SYLLABLE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;

/** Random letters and digits change kind about every second character; names made of words, far more slowly. */
const MAX_RANDOM_SYLLABLE = 2.6;

function looksRandom(word: string): boolean {
  if (word.length < 12 || !/\d/.test(word)) return false;
  if (/^[a-f\d]{32,}$/i.test(word)) return /[a-f]/i.test(word);
  const mixed = /[a-z]/.test(word) && /[A-Z]/.test(word);
  if (!mixed && (word.length < 20 || /[_+-]/.test(word))) return false;
  const syllables = word.match(SYLLABLE) ?? [];
  return word.length / syllables.length < MAX_RANDOM_SYLLABLE;
}

function replaceMarked(text: string, standIn: (value: string) => string): string {
  return [...BEFORE_PASSWORD, ...AROUND_PASSWORD].reduce(
    (rest, pattern) =>
      [...rest.matchAll(pattern)].reduceRight((result, { indices }) => {
        const [start = 0, end = 0] = indices?.findLast(Boolean) ?? [];
        const value = result.slice(start, end);
        if (/^\$[{(A-Z_]/.test(value) || isPlaceholder(value)) return result;
        return result.slice(0, start) + standIn(value) + result.slice(end);
      }, rest),
    text,
  );
}

/** Lists the passwords that a label or their position marks in a text. */
export function markedPasswordsIn(text: string): string[] {
  const found: string[] = [];
  replaceMarked(text, (value) => {
    found.push(value);
    return REDACTED;
  });
  return found;
}

/** Takes every secret, and whatever may be one, out of a text that will be committed. */
export function redactForPublishing(text: string): string {
  return replaceSuspects(redactText(text), () => REDACTED);
}

/** Replaces each value that may be a secret with what `standIn` returns for it. */
export function replaceSuspects(text: string, standIn: (value: string) => string): string {
  const replace = (value: string): string => (isPlaceholder(value) ? value : standIn(value));
  const unlabelled = replaceMarked(text, standIn);
  return unlabelled.replace(RUN, (run) =>
    looksRandom(run) && !/^[a-z]{2,}[_-]/.test(run)
      ? replace(run)
      : run.replace(/[A-Za-z0-9]{12,}/g, (word) => (looksRandom(word) ? replace(word) : word)),
  );
}
