import { contentOf, emitFetch, emitPath, isStdin, locate } from "../emit.ts";
import { FETCHED, UNKNOWN, derivedFrom, isFetched, isKnown } from "../marks.ts";
import { withHome } from "../paths.ts";
import { transfer } from "../programs/copy.ts";
import type { Launcher } from "../programs/invocation.ts";
import type { Meaning } from "./library.ts";
import { NOTHING, type Value, computedFrom, isOpenFlags, joinPaths } from "./values.ts";

/** The running program, as its library calls see it. */
export interface Process {
  site: Launcher;
  hasFetched: boolean;
  evaluate(code: string): void;
}

export interface InlineArguments {
  items: Value[];
  fields: Map<string, Value>;
}

function variable({ site }: Process, name: string): string {
  const { home, env } = site.reading.place;
  const sources: Record<string, string>[] = [site.env, { HOME: home }, env ?? {}];
  return sources.find((source) => Object.hasOwn(source, name))?.[name] ?? UNKNOWN;
}

function read({ site }: Process, path: string): Value {
  if (isStdin(path)) return { text: site.stdin };
  emitPath(site, "read", path);
  return { text: contentOf(site, path) };
}

function fetch(process: Process, url: string): Value {
  emitFetch(process.site, url);
  process.hasFetched = true;
  return { text: FETCHED };
}

function openMode(mode: Value | undefined): string {
  if (!mode || !isOpenFlags(mode)) return mode?.text ?? "r";
  const flags = mode.name ?? "";
  if (/\bO_WRONLY\b/.test(flags)) return "w";
  return /\bO_(RDWR|CREAT|TRUNC)\b/.test(flags) ? "r+" : "r";
}

function open(process: Process, path: string, mode: string): Value {
  if (/^https?:\/\//.test(path)) return fetch(process, path);
  if (/[wax+>]/.test(mode.replace(/[:|].*/s, "")))
    emitPath(process.site, "write", path, { truncates: /^(w|>(?!>))/.test(mode) });
  const reads = isKnown(mode) && !/^[wax>]/.test(mode);
  return { ...(reads ? read(process, path) : NOTHING), file: path };
}

function run({ site }: Process, argv: Value[] | string, { items, fields }: InlineArguments): Value {
  const options = items.at(-1)?.fields ?? fields;
  const folder = options.get("cwd") ?? fields.get("chdir");
  const variables = [...(options.get("env")?.fields ?? [])].map(([name, { text }]) => [name, text] as const);
  const changes = {
    env: { ...site.env, ...Object.fromEntries(variables) },
    masked: true,
    cwd: folder ? locate(site, folder.text) : site.cwd,
    stdin: fields.get("input")?.text ?? UNKNOWN,
  };
  const words = typeof argv === "string" ? [] : argv.map(({ text }) => text);
  return {
    text: derivedFrom(typeof argv === "string" ? site.script(argv, changes) : site.start(words, changes)),
  };
}

/** Carries out a library call, and returns its value. */
export function applyMeaning(meaning: Meaning, args: InlineArguments, process: Process): Value {
  const { site } = process;
  const { items, fields } = args;
  const named = (...names: string[]): Value | undefined =>
    names.map((name) => fields.get(name)).find(Boolean);
  const first = items[0] ?? named("file", "path", "name", "src", "url", "args") ?? NOTHING;
  const second = items[1] ?? named("flags", "mode", "dst", "filename");
  const destination = second?.text ?? UNKNOWN;

  switch (meaning) {
    case "read":
      return read(process, first.name === "0" ? "-" : first.text);
    case "open": {
      const path = fields.has("dir_fd") && !first.text.startsWith("/") ? UNKNOWN : first.text;
      return open(process, first.name === "0" ? "-" : path, openMode(second));
    }
    case "input":
      return { text: derivedFrom(site.stdin) };
    case "exec":
      return run(process, [first, ...(second?.items ?? items.slice(1)).slice(1)], args);
    case "perl open": {
      const [, mode = "", path = ""] = /^\s*([+<>|-]*)\s*(.*)$/s.exec(destination) ?? [];
      return mode.includes("|") ? NOTHING : open(process, items[2]?.text ?? path, mode || "<");
    }
    case "write":
    case "write second":
      emitPath(site, "write", meaning === "write" ? first.text : destination);
      return NOTHING;
    case "save":
    case "append":
      emitPath(site, "write", first.text, { text: destination, append: meaning === "append" });
      return NOTHING;
    case "delete":
    case "delete tree":
    case "delete each":
      for (const { text } of meaning === "delete each"
        ? items.flatMap((item) => item.items ?? item)
        : (first.items ?? [first])) {
        emitPath(site, "delete", text, { recursive: meaning === "delete tree" });
      }
      return NOTHING;
    case "copy":
    case "copy tree":
    case "move": {
      const manner = { recursive: meaning !== "copy", removes: meaning === "move" };
      transfer(site, { sources: [first.text], destination, ...manner });
      return NOTHING;
    }
    case "chdir":
      process.site = { ...site, cwd: locate(site, first.text) };
      return NOTHING;
    case "run": {
      const words = items.filter((item) => !item.fields && !item.name);
      return run(
        process,
        first.items ?? (words.length > 1 && isKnown(destination) ? words : first.text),
        args,
      );
    }
    case "spawn":
      return run(process, [first, ...(second?.items ?? (second && !second.fields ? [NOTHING] : []))], args);
    case "evaluate":
      if (site.run && isFetched(first.text)) site.run.codeFrom = "fetch";
      process.evaluate(first.text);
      return computedFrom(items);
    case "fetch":
      return fetch(process, first.text);
    case "download":
      emitPath(site, "write", destination, fetch(process, first.text));
      return NOTHING;
    case "path":
      return { text: joinPaths(items, true) || ".", isPath: true };
    case "join":
    case "resolve":
      return { text: joinPaths(items, meaning === "resolve") };
    case "expand":
      return { ...first, text: withHome(first.text, variable(process, "HOME")) };
    case "same":
      return { text: first.text };
    case "home":
      return { text: variable(process, "HOME"), isPath: true };
    case "cwd":
      return { text: site.cwd, isPath: true };
    case "variable":
      return { text: variable(process, first.name ?? first.text) };
    case "import package":
      return { text: UNKNOWN, name: first.text.split(".", 1)[0] ?? "" };
    case "import":
      return { text: UNKNOWN, name: first.text.replace(/^node:/, "").replace(/^fs[/-].*/, "fs") };
  }
}

/** The methods of Python's `Path`. The receiver is the first argument. */
const PATH_METHODS = new Map<string, Meaning>(
  Object.entries({
    read_text: "read",
    read_bytes: "read",
    write_text: "save",
    write_bytes: "save",
    open: "open",
    mkdir: "write",
    touch: "write",
    chmod: "write",
    symlink_to: "write",
    unlink: "delete",
    rmdir: "delete",
    rename: "move",
    replace: "move",
    joinpath: "path",
    resolve: "path",
    absolute: "path",
    expanduser: "expand",
  } as const),
);

/** Calls a method of something that the program made. */
export function applyMethod(receiver: Value, method: string, args: InlineArguments, process: Process): Value {
  const meaning =
    receiver.isPath || /^(read|write)_(text|bytes)$/.test(method) ? PATH_METHODS.get(method) : undefined;
  if (meaning) return applyMeaning(meaning, { ...args, items: [receiver, ...args.items] }, process);

  const [first] = args.items;
  if (receiver.file !== undefined && method === "write" && first && first.text !== UNKNOWN) {
    emitPath(process.site, "write", receiver.file, { text: first.text, append: true });
  }
  if (method === "split" && !first && isKnown(receiver.text)) {
    return { text: UNKNOWN, items: (receiver.text.match(/\S+/g) ?? []).map((text) => ({ text })) };
  }
  return computedFrom([receiver, ...args.items]);
}
