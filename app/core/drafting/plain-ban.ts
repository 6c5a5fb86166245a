/**
 * Reads a sentence that forbids some commands or paths outright. Every word of the ban must be one of a few fixed
 * phrases or a name, so a sentence with any condition, scope or description is not read at all.
 */

export interface PlainBan {
  /** `run` is of commands, and the rest are of paths. */
  action: "run" | "modify" | "delete" | "read";
  names: Name[];
  /** It allows the act with a person's consent. */
  asks: boolean;
  /** `instead`: "Use uv, not pip". `means`: "Add packages with uv, never with pip", which bans one use of it. */
  form: "outright" | "instead" | "means";
  /** It bans doing so "directly", so some other way of running the same thing may be meant to stay. */
  directly: boolean;
  /** Its only verb is "edit", which says less of deleting than "change" or "touch" does. */
  onlyEdits: boolean;
  /** The sentence's other clauses, which give a reason or what to do. */
  asides: string[];
}

export interface Name {
  text: string;
  /** The sentence marks it as code, or calls it a folder or a file. */
  marked: boolean;
}

const anyOf = (...phrases: string[]): string => `(?:${phrases.join("|")})`;

const NEVER = String.raw`(?:(?:you|we|agents?) )?${anyOf("never(?: ever)?", "do not(?: ever)?", "don['’]?t(?: ever)?", "(?:must|should|may) (?:not|never)", "avoid")}`;
const CONSENT = "(?:(?:my|explicit|user) ){0,2}(?:permission|approval|confirmation)";
const ASK_FIRST = String.raw`(?:always )?${anyOf("ask(?: me| the user)?(?: first)?", `(?:get|ask for) ${CONSENT}`)} before(?: you)?`;
const TO_DO_SO = "(?: to(?: do (?:it|so))?)?";
const UNASKED = anyOf(
  `without (?:asking(?: first)?|${CONSENT})`,
  `unless (?:you (?:are|were) )?(?:explicitly )?(?:asked|requested|told|instructed)${TO_DO_SO}(?: by the user)?`,
  `unless (?:I|the user) (?:explicitly )?(?:asks?|tells?)(?: you)?(?: for it|${TO_DO_SO})`,
);
const DIRECTLY = anyOf("directly", "yourself", "by hand", "manually");
const HERE = anyOf(
  "here",
  "in this (?:repo|repository|project)",
  "at all",
  "under any circumstances?",
  "for any reason",
);

const CHANGE = anyOf(
  "edit(?:ing|ed)?",
  "hand-edit",
  "modif(?:y|ying|ied)",
  "chang(?:e|ing|ed)",
  "touch(?:ing|ed)?",
  "writ(?:e|ing) to",
);
const DELETE = anyOf("delet(?:e|ing|ed)", "remov(?:e|ing|ed)");
const RUN = anyOf(
  "run(?:ning)?",
  "us(?:e|ing|ed)",
  "call(?:ing|ed)?",
  "start(?:ing)?",
  "invok(?:e|ing)",
  "execut(?:e|ing)",
);
const ACTIONS: Record<PlainBan["action"], string> = {
  run: `${RUN}(?: or ${RUN})?`,
  modify: `${CHANGE}(?: or ${anyOf(CHANGE, DELETE)})?`,
  delete: DELETE,
  read: anyOf("read(?:ing)?", "open(?:ing|ed)?"),
};
const VERB = `(?<verb>${Object.values(ACTIONS).join("|")})`;
const TAIL = `(?: (?<directly>${DIRECTLY}))?(?: ${HERE})?(?:,? (?<unasked>${UNASKED}))?`;

const whole = (pattern: string): RegExp => new RegExp(`^(?:please )?${pattern}$`, "i");

const FORMS: [form: PlainBan["form"], pattern: RegExp, action?: PlainBan["action"]][] = [
  ["outright", whole(`(?:${NEVER}|(?<asks>${ASK_FIRST})) ${VERB} (?<names>.+?)${TAIL}`)],
  ["outright", whole(`(?<names>.+?) (?:must|should|may) (?:not|never) be ${VERB}${TAIL}`)],
  ["outright", whole(`leave (?<names>.+?) (?:alone|untouched)${TAIL}`), "modify"],
  ["means", whole(`(?:never|not) with (?<names>.+?)${TAIL}`), "run"],
  ["outright", whole(`(?:${NEVER}|no) (?<names>.+?)${TAIL}`), "run"],
  ["instead", whole(`(?:not|instead of|rather than) (?<names>.+?)${TAIL}`), "run"],
];

const CLAUSE_END =
  /[.;:!] | [-–—] |,? (?:so|because|since) |(?:,|,? and) (?=never |not |do not |don['’]?t )|,? (?=instead of |rather than )|, (?=use |please$)/i;

/** In another clause, these may narrow the ban, widen it or add a second. */
const QUALIFIES =
  /^(in|on|for|during|at|inside|within|outside|from|under|against|as|to|once)\b|\b(unless|except\w*|only|if|when\w*|while|until|before|after|without|but|fine|ok|okay|allowed|may|can|other\w*|also|too|same|similar|new|existing|ask|never|avoid|no)\b|^(do not|don['’]?t|not)\b/i;

/** A statement, such as "it is generated", gives a reason. An order may tell how to do the banned thing rightly. */
const GIVES_REASON =
  /^(it|they|this|that|these|those|we|the (user|maintainer)s?)\b|^(?!make |keep |ensure )[^,]*\b(is|are|do not work)\b/i;
/** It names what to use instead. With a purpose, it may be meant for that purpose alone. */
const GIVES_REMEDY =
  /^(?!.*\b(to|for)\b)(.* )?(use|run|prefer|with|edit) (?!it$|them$)[^\s-]\S*( instead)?$/i;

const SPAN = /\u{E000}(\d+)/gu;
const MAX_SENTENCE = 400;

export function parsePlainBan(sentence: string): PlainBan | undefined {
  if (sentence.length > MAX_SENTENCE) return undefined;
  // Code is set aside, so that its own words and stops are not read as the sentence's.
  const spans: string[] = [];
  const masked = sentence.replace(
    /`([^`]+)`/g,
    (_, span: string) => `\u{E000}${spans.push(span.trim()) - 1}`,
  );
  const clauses = masked
    .replace(/\s+/g, " ")
    .replace(/(?<=^| )\*\*([\p{L}\u{E000}][^*]*)\*\*/gu, "$1")
    .trim()
    .replace(/(?<! )[.!]$/, "")
    .replace(/ \(([^()]+)\)$/, "; $1")
    .split(CLAUSE_END);
  const read = clauses.map((clause) => FORMS.find(([, pattern]) => pattern.test(clause)));
  const index = read.findIndex(Boolean);
  const [stated, pattern, implied] = read[index] ?? [];
  const asides = clauses.filter((_, at) => at !== index);
  if (!stated || !pattern || !asides.every((clause) => leavesBanWhole(clause, spans))) return undefined;
  if (read.filter(Boolean).length > 1) return undefined;

  const { verb, names = "", asks, unasked, directly } = pattern.exec(clauses[index] ?? "")?.groups ?? {};
  // With no verb of its own, a ban borrows the one before it, along with whatever that was said for.
  const borrows =
    verb === undefined && index > 0 && /^(never|not|instead|rather)/i.test(clauses[index] ?? "");
  if (stated !== "means" && (borrows || stated === "instead")) {
    if (!/^(always |please )?(use|run) \S+$/i.test(clauses[index - 1] ?? "")) return undefined;
  }
  const action = implied ?? actionNamed(verb ?? "");
  const listed = names.split(/,? (?:or|and|nor) |, /).map((each) => nameIn(each, action, spans));
  if (!listed.every((name) => name !== undefined)) return undefined;
  return {
    action,
    names: listed,
    asks: asks !== undefined || unasked !== undefined,
    form: borrows && stated === "outright" ? "instead" : stated,
    directly: directly !== undefined,
    onlyEdits: /^(hand-)?edit\w*$/i.test(verb ?? ""),
    asides: asides.map((clause) => clause.replace(SPAN, (_, at: string) => `\`${spans[Number(at)]}\``)),
  };
}

/** Reads the first clause alone, for a sentence whose other clauses could not be shown to leave its ban whole. */
export function parseLeadingBan(sentence: string): PlainBan | undefined {
  const [first] = /^(?:`[^`]*`|[^`])+?(?=[.;:!] | [-–—] )/.exec(sentence.slice(0, MAX_SENTENCE)) ?? [];
  return first === undefined ? undefined : parsePlainBan(first);
}

function leavesBanWhole(clause: string, spans: string[]): boolean {
  const namesFlag = /(^| )--?\w/.test(
    clause.replace(SPAN, (_, at: string) => spans[Number(at)]?.split(" ")[0] ?? ""),
  );
  return !namesFlag && !QUALIFIES.test(clause) && (GIVES_REASON.test(clause) || GIVES_REMEDY.test(clause));
}

function actionNamed(verb: string): PlainBan["action"] {
  return (["modify", "delete", "read"] as const).find((each) => whole(ACTIONS[each]).test(verb)) ?? "run";
}

const AROUND_A_PATH =
  /^(?<holder>(?:anything|everything|(?:any |the )?files?) (?:in|under|inside) )?(?:the |any )?(?<name>\S+)(?<noun> (?:folder|directory|files?))?$/i;

function nameIn(phrase: string, action: PlainBan["action"], spans: string[]): Name | undefined {
  const { holder, name = phrase, noun } = action === "run" ? {} : (AROUND_A_PATH.exec(phrase)?.groups ?? {});
  const [, at] = /^\u{E000}(\d+)$/u.exec(name) ?? [];
  const text = at === undefined ? name : (spans[Number(at)] ?? "");
  if (text.includes("\u{E000}") || (action !== "run" && /\s/.test(text))) return undefined;
  if (noun?.startsWith(" file")) {
    // "Generated files" describes them, and ".env files" has more spellings than one.
    if (noun === " files" && !text.includes("*")) return undefined;
    return { text, marked: at !== undefined };
  }
  return {
    text,
    marked: at !== undefined || noun !== undefined || (holder !== undefined && !/ the /.test(phrase)),
  };
}
