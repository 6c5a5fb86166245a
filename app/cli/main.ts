#!/usr/bin/env node
import { runCli } from "./program.ts";

// A reader such as `head` may leave early. That is no failure of the command.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

process.exitCode = await runCli(process.argv.slice(2));
