import type { SuggestedDraft } from "../suggestion.ts";

/** What a file's instructions are about. */
export interface InstructionScope {
  /** Empty for the whole project, and otherwise with a last `/`. */
  folder: string;
  /** Globs on the files that its rules about code hold for. */
  files: string[];
}

/** That code could enforce a sentence. Without a draft, thymus cannot write the rule itself. */
export interface Enforcement {
  draft?: SuggestedDraft;
  /** For a ban: what it names, and all other code in its sentence or in advice next to that. */
  ban?: { names: string[]; beside: string[] };
}
