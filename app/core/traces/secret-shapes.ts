/**
 * Every pattern runs in linear time: it starts at a literal or at the start of a word, and each unbounded run is
 * either the end of the match or cannot be entered twice.
 */
export interface SecretShape {
  kind: string;
  /** Its last group that matched is the secret. A group before that is a prefix that the vendor gives to all. */
  pattern: RegExp;
  /** Known only by what stands beside it, so the value may as well be code, a path or an example. */
  byContext?: true;
}

/** The start of the word is checked after the prefix, so that the engine can skip ahead to the prefix. */
function token(kind: string, prefix: string, body: string, inWord = "A-Za-z0-9"): SecretShape {
  const atWordStart = String.raw`(?<=(?:^|[^${inWord}]|\\[nrt]|%3D|%20)(?:${prefix}))`;
  return { kind, pattern: new RegExp(`(${prefix})${atWordStart}(${body})`, "dg") };
}

function beside(kind: string, pattern: RegExp): SecretShape {
  return { kind, pattern: new RegExp(pattern, `dg${pattern.flags}`), byContext: true };
}

/** Quoted or bare. A bare one takes a bracket after it along, which marks it as a call in code. */
const VALUE = String.raw`(?:\\?"([^"\\\n]{1,500})\\?"|'([^'\n]{1,500})'|([^\s"'\`;&|<>(),\\]+\(?))`;

/** How a name that holds a secret ends. */
export const SECRET_NAME = String.raw`(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|auth)|secret|token|credentials?|(?:api|access|secret|private|account|auth|app|client|license|master|signing|encryption)[_-]?key(?:[_-]?(?:base|data))?)`;

export const SECRET_SHAPES: readonly SecretShape[] = [
  {
    kind: "private-key",
    pattern:
      /(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)(?:\s|\\{1,2}[nr]){0,9}((?:[\w+/=:,.\s\\]|-(?!----)){16,16000})/dg,
  },
  token("aws-access-key", "AKIA|ASIA|ABIA|ACCA", "[A-Z0-9]{16}(?![A-Za-z0-9])"),
  token("github-token", "gh[pousr]_", "[A-Za-z0-9]{30,}"),
  token("github-token", "github_pat_", "\\w{30,}"),
  token("gitlab-token", "gl(?:pat|ptt|dt|rt|cbt|oas)-", "[\\w-]{20,}(?:\\.\\w+){0,2}"),
  token("anthropic-key", "sk-ant-(?:[a-z]{3,5}\\d\\d-)?", "[\\w-]{20,}"),
  token("openai-key", "sk-(?:proj|svcacct|admin|or-v1)-", "[\\w-]{20,}"),
  token("openai-key", "sk-", "[A-Za-z0-9]{20,}"),
  token("stripe-key", "[sr]k_(?:live|test)_|whsec_", "[A-Za-z0-9]{16,}"),
  token("slack-token", "xox[abeoprs]-|xapp-", "\\d[A-Za-z0-9-]{10,}"),
  token("slack-webhook", "hooks\\.slack\\.com/(?:services|workflows|triggers)/", "[\\w/]{20,}"),
  token("discord-webhook", "discord(?:app)?\\.com/api/webhooks/", "\\d{5,25}/[\\w-]{20,}"),
  token("google-key", "AIza", "[\\w-]{30,}"),
  token("google-oauth", "ya29\\.|GOCSPX-", "[\\w-]{20,}(?:\\.[\\w-]+){0,3}"),
  token("npm-token", "npm_", "[A-Za-z0-9]{30,}"),
  token("pypi-token", "pypi-Ag", "[\\w-]{30,}"),
  token("rubygems-token", "rubygems_", "[a-f0-9]{40,}"),
  token("docker-token", "dckr_[po]at_", "[\\w-]{20,}"),
  token("hugging-face-token", "hf_", "[A-Za-z0-9]{30,}"),
  token("sendgrid-key", "SG\\.", "[\\w-]{16,40}\\.[\\w-]{16,}"),
  token("twilio-key", "SK", "[a-f0-9]{32}(?!\\w)"),
  token("mailgun-key", "key-", "[a-f0-9]{32}(?!\\w)"),
  token("shopify-token", "shp(?:at|ca|pa|ss)_", "[A-Za-z0-9]{30,}"),
  token("square-token", "sq0(?:atp|csp)-", "[\\w-]{20,}"),
  token("digitalocean-token", "do[opr]_v1_", "[a-f0-9]{40,}"),
  token("databricks-token", "dapi", "[a-f0-9]{32,}"),
  token("vault-token", "hv[sbr]\\.", "[\\w-]{24,}"),
  token("linear-key", "lin_api_", "[A-Za-z0-9]{30,}"),
  token("atlassian-token", "ATATT3", "[\\w=-]{30,}"),
  token("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
  token(
    "vendor-key",
    "gsk_|xai-|pplx-|r8_|sbp_|ntn_|nvapi-|glsa_|PMAK-|sntry[su]_|dp\\.(?:pt|st)\\.|tskey-",
    "(?=[\\w-]{0,40}\\d)[\\w-]{32,}",
  ),
  token("telegram-token", "(?:bot)?\\d{8,10}:AA", "[\\w-]{30,}"),
  token("jwt", "eyJ", "[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w-]*", "\\w-"),
  beside("url-credential", /:\/\/([^\s/:@"'`]{0,200}:[^\s/"'`]{1,500}|[\w-]{20,200})@/),
  beside(
    "url-credential",
    /[?&](?:key|sig|signature|x-amz-signature|x-goog-signature|auth|code)=([\w%+/=.~-]{16,})/i,
  ),
  beside(
    "authorization",
    /authorization\\?["']?[ \t]{0,9}[:=][ \t]{0,9}\\?["']?(?:(?:bearer|basic|token|bot|apikey) {1,9})?([\w+/=.~:-]{8,})/i,
  ),
  beside("authorization", /\bBearer ((?=[\w+/=.~-]{0,40}\d)[\w+/=.~-]{12,})/),
  beside("cookie", /\bcookie: {0,9}[\w.-]{1,80}=([^"'\n\\]{8,4000})/i),
  beside(
    "password",
    /\b(?:curl|wget|http)\b[^\n|;&]{0,300}? (?:-u ?|--user[ =]|--proxy-user[ =])["']?([^\s:"']{1,100}:[^\s"']+)/,
  ),
  beside("password", new RegExp(String.raw`\b(?:mysql\w{0,9}|mariadb)\b[^\n|;&]{0,200}? -p${VALUE}`)),
  beside(
    "password",
    new RegExp(
      String.raw`\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongosh)\b[^\n|;&]{0,200}? -p ?${VALUE}`,
    ),
  ),
  beside("password", new RegExp(String.raw`\bredis-cli\b[^\n|;&]{0,200}? -a ${VALUE}`)),
  beside(
    "password",
    new RegExp(
      String.raw`\becho ${VALUE} ?\| ?(?:sudo -S|chpasswd|[^\n|;&]{0,200}--(?:password-stdin|with-token))`,
    ),
  ),
  beside("password", /\b(?:identified by|(?:with|encrypted|login) password) '([^'\n]{1,200})'/i),
  beside("password", /\blogin\s{1,9}\S{1,100}\s{1,9}password[ \t]{1,9}([^\s"'\\]+)/),
  beside(
    "password",
    /\b(?:password|passphrase|token|secret|api key) is:? ["'`]?((?=[^\s"'`]{0,40}\d)[^\s"'`]{5,200}[^\s"'`.,;)])/i,
  ),
  beside("password", /"auth\\?": ?\\?"([A-Za-z0-9+/]{12,}={0,2})/),
  beside(
    "named-secret",
    new RegExp(String.raw`(?:--[\w-]{0,40}?|\bset [\w./:-]{0,80}?)${SECRET_NAME} (?!-)${VALUE}`, "i"),
  ),
  beside(
    "named-secret",
    new RegExp(String.raw`${SECRET_NAME}\\?["']?[ \t]{0,9}(?::=|=>|[:=])(?![=:])[ \t]{0,9}${VALUE}`, "i"),
  ),
];
