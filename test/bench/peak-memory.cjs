// Preloaded, so that a process reports its own peak resident memory, in kilobytes. That includes its other threads.
if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => require("node:fs").writeSync(2, `peak ${process.resourceUsage().maxRSS}\n`));
}
