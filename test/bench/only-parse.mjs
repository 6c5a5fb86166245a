// The least that any replay must do: read each file, parse its JSON, and parse each of its shell commands.
// The argument is a JSON file: {commands: [[…] for each sample], files: [[path, sample]…]}.
import { readFileSync } from "node:fs";
import { parse } from "unbash";

const { commands, files } = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const [file, sample] of files) {
  const text = readFileSync(file, "utf8");
  for (const json of file.endsWith(".jsonl") ? text.split("\n") : [text]) if (json) JSON.parse(json);
  for (const command of commands[sample]) parse(command);
}
