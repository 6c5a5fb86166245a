import type { App } from "./accounts.ts";
import { Refusal } from "./refusal.ts";
import type { Repo } from "./repo.ts";

export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  start_column?: number;
  end_column?: number;
  annotation_level: string;
  title?: string;
  message: string;
}

export interface CheckRun {
  id: number;
  app: App;
  name: string;
  head_sha: string;
  status: string;
  conclusion: string | null;
  external_id?: string;
  details_url?: string;
  started_at: string;
  completed_at: string | null;
  output: { title?: string; summary?: string; text?: string };
  annotations: Annotation[];
}

type Input = Partial<Omit<CheckRun, "output">> & {
  output?: CheckRun["output"] & { annotations?: Annotation[] };
};

/** GitHub lets all three satisfy a required check. */
const PASSING = ["success", "neutral", "skipped"];
const MAX_TEXT_BYTES = 65_535;

export class Checks {
  readonly all: CheckRun[] = [];
  /** Each is called at the moment of every write. */
  readonly listeners: ((run: CheckRun) => void)[] = [];
  readonly #repo: Repo;

  constructor(repo: Repo) {
    this.#repo = repo;
  }

  /** The newest run of each name and App on a commit, newest first. */
  latest(sha: string) {
    const runs = this.all.filter((run) => run.head_sha === sha);
    return [...new Map(runs.map((run) => [`${run.app.id} ${run.name}`, run])).values()].sort(
      (a, b) => b.id - a.id,
    );
  }

  passes(sha: string, name: string, appId?: number) {
    const run = this.latest(sha).find((run) => run.name === name && run.app.id === (appId ?? run.app.id));
    return PASSING.includes(run?.conclusion ?? "");
  }

  create(app: App, input: Input & Pick<CheckRun, "name" | "head_sha">) {
    const { github, objects } = this.#repo;
    if (objects.typeOf(input.head_sha) !== "commit") {
      throw new Refusal(422, `No commit found for SHA: ${input.head_sha}`);
    }
    refuseBeyondLimits(input);
    const run: CheckRun = {
      id: github.nextId(),
      app,
      name: input.name,
      head_sha: input.head_sha,
      status: "queued",
      conclusion: null,
      started_at: github.timestamp(),
      completed_at: null,
      output: {},
      annotations: [],
    };
    this.all.push(run);
    return this.update(app, run, input);
  }

  update(app: App, run: CheckRun, input: Input) {
    if (run.app.id !== app.id) throw new Refusal(403, "Invalid app_id: another App made this check run");
    refuseBeyondLimits(input);
    const { output: { annotations = [], ...output } = {}, ...fields } = input;
    Object.assign(run, fields);
    Object.assign(run.output, output);
    run.annotations.push(...annotations);
    if (input.conclusion)
      Object.assign(run, { status: "completed", completed_at: this.#repo.github.timestamp() });
    else if (input.status) Object.assign(run, { conclusion: null, completed_at: null });
    for (const listener of this.listeners) listener(run);
    return run;
  }
}

function refuseBeyondLimits({ status, conclusion, output = {} }: Input) {
  const annotations = output.annotations ?? [];
  const tooLong = (text = "") => Buffer.byteLength(text) > MAX_TEXT_BYTES;
  const problem = [
    status === "completed" && !conclusion && "a completed run needs a conclusion",
    (tooLong(output.summary) || tooLong(output.text)) && `only ${MAX_TEXT_BYTES} bytes are allowed`,
    annotations.length > 50 && "no more than 50 annotations are allowed",
    annotations.some(({ title = "", message }) => title.length > 255 || tooLong(message)) &&
      "an annotation is too long",
    annotations.some((each) => each.start_column && each.start_line !== each.end_line) &&
      "columns need a single line",
  ].find(Boolean);
  if (problem) throw new Refusal(422, `Validation Failed: ${problem}`);
}
