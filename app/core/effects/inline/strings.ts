import type { Language, Token } from "./tokens.ts";

/** An escape, or an interpolated expression. */
const SPECIAL: Record<Language, RegExp> = {
  python: /\\[^]|\{\{|\}\}|\{([^{}]*)\}/g,
  javascript: /\\[^]|\$\{([^{}]*)\}/g,
  ruby: /\\[^]|#\{([^{}]*)\}/g,
  perl: /\\[^]|([$@](?:\w+(?:\{\w*\})?|\{\w+\}))/g,
};

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };

export function stringText(
  language: Language,
  token: Token,
  evaluate: (expression: string) => string,
): string {
  return token.text.replace(
    token.interpolates ? SPECIAL[language] : /\\[^]/g,
    (match, expression: unknown) => {
      if (typeof expression === "string") return evaluate(expression);
      if (!match.startsWith("\\")) return match.charAt(0);
      if (token.raw) return match;
      const char = match.charAt(1);
      return ESCAPES[char] ?? (language === "python" && !/["'\\]/.test(char) ? match : char);
    },
  );
}
