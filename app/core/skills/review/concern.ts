import type { Location } from "../../base/diagnostics.ts";

/** Each kind of concern and what to do about it, in the order in which a reviewer should read them. */
export const CONCERNS = {
  forbidden: "Take it out, unless the text only warns against it.",
  "hooks-off": "Check that no control depends on it.",
  hook: "Review it as code. It runs with no prompt, outside every policy.",
  server: "Check who publishes it. No policy sees what it does.",
  "load-time": "Review it as code. It runs outside every policy.",
  "too-much": "Read it yourself, or ask for a smaller skill.",
  "hidden-text": "A model reads it. Check that it belongs.",
  "opaque-code": "Ask for its source, in plain text.",
  "reaches-host": "Check whose host that is, and what goes there.",
  "nested-skill": "An agent may load it by itself, under its own name.",
  "may-stop": "Check that the skill should discard work.",
  grant: "Check that nobody needs to be asked.",
  setting: "Check what it lets an agent do.",
  script: "Review it as code.",
  hosts: "Check that you know them.",
  "not-read": "Review these yourself.",
} as const;

/** Something in what an agent is given that a reviewer should see. It refuses nothing. */
export interface Concern {
  code: keyof typeof CONCERNS;
  at: Location;
  /** Completes a sentence that begins with the name of the skill or file. */
  phrase: string;
  quote?: string;
  /** The policy that stops it. */
  control?: string;
  /** It needs a security owner. */
  grave?: boolean;
  /** The words around it, which may be what makes it harmless. */
  context?: string;
}
