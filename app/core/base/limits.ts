const MB = 1024 * 1024;

/** Well above real use. Past one of these the answer is a quick refusal, and in the hook a stop. */
export const LIMITS = {
  /** One YAML record. */
  recordBytes: MB,
  /** Keys, values and punctuation marks in one YAML record. The parser compares every key with every other. */
  recordTokens: 50_000,
  /** One trace or transcript. */
  traceBytes: 128 * MB,
  /** Lines of one trace. Real rows reach the limit on its size first, but tiny ones would fill the memory. */
  traceLines: 500_000,
  /** One file of a skill. */
  skillFileBytes: 8 * MB,
  /** One file on the evidence branch. */
  evidenceBytes: 16 * MB,
  /** Files under `.thymus/`. */
  files: 50_000,
  /** Alias expansions in one YAML file. */
  yamlAliases: 100,
  /** Levels of nesting in a record, a call's arguments or a shell command. */
  nesting: 64,
  /** Values in one rule's JSON Schema. */
  schemaNodes: 5_000,
  /** Characters in a glob or regular expression. */
  patternLength: 1_000,
  /** Characters in one shell command, heredocs included. */
  commandLength: MB,
  /** One hook payload. */
  payloadBytes: 32 * MB,
} as const;
