/** Reading what several commands take: a count, or the name of a file. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { InvalidArgumentError } from "commander";
import { messageOf, ThymusError } from "../core/base/errors.ts";

export function parseCount(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give a whole number, 1 or more.");
}

export function readNamedYaml(cwd: string, name: string): Buffer {
  try {
    return readFileSync(path.resolve(cwd, name));
  } catch (cause) {
    throw new ThymusError(`${name} cannot be read: ${messageOf(cause)}`, "Give the path of a YAML file.", {
      cause,
    });
  }
}
