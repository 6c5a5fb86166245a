/**
 * Where the content of files and the output of programs go: to the model, to another host, into a file, or nowhere.
 * Marks cannot say this, since they do not tell one unknown text from another.
 */
import type { Effect, PathEffect, RunEffect } from "./effect.ts";
import type { ReadState } from "./reading.ts";

/** The effects whose content some text holds. Streams share each other, so that passing one on copies nothing. */
export type Stream = (Effect | Stream | Loaded)[];

/** What has been put into the environment. A function gives reads that only count once they are printed. */
interface Loaded {
  loaded: Stream | (() => Stream);
}

/** What flows around the command that is being read. */
interface Channels {
  input: Stream;
  output: Stream;
  /** What its arguments hold, from substitutions and variables. */
  words: Stream;
  /** The `words` of the program or function that started its script. */
  handed: Stream;
  /** What it has itself read, written and fetched so far, in order. */
  touched: (Effect | Stream)[];
}

/** Variables that no file of settings is likely to set. */
const AMBIENT =
  /^(HOME|PATH|(OLD)?PWD|USER|LOGNAME|SHELL|TERM|LANG|LC_\w+|TMPDIR|HOSTNAME|OSTYPE|RANDOM|E?UID|SECONDS|PIPESTATUS|VIRTUAL_ENV|BASH\w*|\d+|\W)$/;
const DISPLAYED = /^\/dev\/(stdout|stderr|tty|fd\/[12])$/;

export class Flow {
  /** What reaches the model, or leaves the machine. */
  readonly shown: Stream = [];
  /** What is the body of a request. A variable from the environment is there to be used so. */
  readonly posted: Stream = [];
  now: Channels = { input: [], output: this.shown, words: [], handed: [], touched: [] };
  environment: Stream = [];
  /** How many programs have begun, which tells whether one has started another. */
  runs = 0;
  readonly #variables = new Map<string, Stream>();
  /** What the call has put into each file and process substitution. */
  readonly #files = new Map<string, Stream>();
  /** Of that, what no later write has replaced. */
  readonly #standing = new Map<string, Stream>();
  readonly #copies = new Map<string, Pick<PathEffect, "path" | "glob">>();

  within<T>(changes: Partial<Channels>, read: () => T): T {
    const outer = this.now;
    this.now = { ...outer, ...changes };
    const result = read();
    this.now = outer;
    return result;
  }

  /** Lists what `emit` touches, and keeps it from the program around. */
  collect(emit: () => void): Channels["touched"] {
    const touched: Channels["touched"] = [];
    this.within({ touched }, emit);
    return touched;
  }

  note(effect: Effect): void {
    if (effect.kind === "run") {
      this.runs++;
      this.now.output.push(effect);
      return;
    }
    this.now.touched.push(effect);
    if (effect.kind === "read") this.reread(effect.path);
    // A file that is renamed is no copy any more. What it holds was read, and goes on to the new name.
    if (effect.kind === "delete" && effect.moved) this.#copies.delete(effect.path);
  }

  /** Notes that a file is read which this call may have filled. */
  reread(path: string): void {
    const content = this.#files.get(path);
    if (content) this.now.touched.push(content);
  }

  /** Tells whether this call has filled a file with text that it read from another. */
  isMadeFrom(path: string, original: string): boolean {
    return [...sourcesOf(this.#standing.get(path) ?? [], false)].some(
      (source) => "path" in source && source.kind === "read" && source.path === original,
    );
  }

  /** Finds the file whose text a stream is, as after `cat FILE` or `< FILE`. */
  onlyFileIn(stream: Stream, reading: ReadState): string | undefined {
    if (!reading.canAfford()) return undefined;
    const sources = [...sourcesOf(stream, false)];
    reading.spend(sources.length);
    const [read, ...others] = sources.filter((each) => "kind" in each && !isPlainCat(each));
    return read && others.length === 0 && "path" in read && !read.glob ? read.path : undefined;
  }

  fill(path: string, content: Stream): void {
    this.#files.set(path, [this.#files.get(path) ?? [], content]);
  }

  /** Sends content to where a write goes. One whose path is not known may go anywhere. */
  copy(content: Stream, write: Effect): void {
    if (!("path" in write) || DISPLAYED.test(write.path)) this.shown.push(content);
    else if (write.path !== "/dev/null") {
      this.fill(write.path, content);
      this.#standing.set(write.path, [write.replaces ? [] : (this.#standing.get(write.path) ?? []), content]);
      this.#copies.set(write.path, { path: write.path, ...(write.glob && { glob: true }) });
    }
  }

  /** Gives a variable what the expansions in `expand` hold. */
  assign<T>(name: string, expand: () => T): T {
    const words: Stream = [];
    const value = this.within({ words }, expand);
    this.bind(name, words);
    return value;
  }

  bind(name: string, content: Stream): void {
    this.#variables.set(name, [this.#variables.get(name) ?? [], content]);
  }

  /** Returns what a variable may hold. One that the call has not set may have been loaded. */
  variable(name: string): Stream {
    if (/^(\d+|[@*])$/.test(name)) return this.now.handed;
    return this.#variables.get(name) ?? (AMBIENT.test(name) ? [] : this.environment);
  }

  load(loaded: Loaded["loaded"]): void {
    this.environment = [this.environment, { loaded }];
  }

  /** Marks the reads and runs whose content is neither shown nor sent, with the files that it is copied to. */
  settle(reading: ReadState): void {
    const revealed = sourcesOf(this.shown, true);
    for (const source of sourcesOf(this.posted, false)) revealed.add(source);
    const confined = reading.effects.filter(
      (effect): effect is PathEffect | RunEffect =>
        (effect.kind === "read" || effect.kind === "run") && !revealed.has(effect),
    );
    // Too many to follow, so all count as revealed.
    if (confined.length === 0 || !reading.canAfford(this.#copies.size ** 2)) return;
    for (const effect of confined) effect.confinedTo = [];
    for (const [path, copy] of this.#copies) {
      for (const source of sourcesOf(this.#files.get(path) ?? [], true)) {
        if ("confinedTo" in source && !("path" in source && source.path === path))
          source.confinedTo?.push(copy);
      }
    }
  }
}

const isPlainCat = (effect: Effect): boolean =>
  effect.kind === "run" && effect.program === "cat" && effect.flags.length === 0;

function sourcesOf(stream: Stream, withLoaded: boolean): Set<Stream[number]> {
  const found = new Set<Stream[number]>([stream]);
  for (const source of found) {
    if (Array.isArray(source)) for (const inner of source) found.add(inner);
    else if ("loaded" in source && withLoaded) {
      if (typeof source.loaded === "function") source.loaded = source.loaded();
      found.add(source.loaded);
    }
  }
  return found;
}
