// Preloaded, so that a process reports its own peak resident memory, in kilobytes.
process.on("exit", () => require("node:fs").writeSync(2, `peak ${process.resourceUsage().maxRSS}\n`));
