// Preloaded into a command. TEST_FAULT is "kill:N" or "full:N", which strikes at its Nth write, or "count".
const children = require("node:child_process");
const fs = require("node:fs");

const [fault, at] = process.env.TEST_FAULT.split(":");
const GIT_WRITES = /^(init|fetch|branch|restore|update-\w+|hash-object|\w+-tree(?<!(ls|diff)-tree)|--local)$/;
const { writeSync } = fs;
let writes = 0;

/** Counts a write, and tells whether the fault has struck by now. */
function isStruck(what) {
  if (++writes === Number(at)) writeSync(2, `struck at ${what}\n`);
  return writes >= Number(at);
}

const die = () => process.kill(process.pid, "SIGKILL");

function watch(name, { needsRoom }) {
  const real = fs[name];
  fs[name] = (...args) => {
    const isNoChange =
      name === "mkdirSync"
        ? fs.existsSync(args[0])
        : name === "rmSync" && !fs.lstatSync(args[0], { throwIfNoEntry: false });
    if (isNoChange || !isStruck(`${name} ${args[0]}`)) return real(...args);
    if (/^(write|append)FileSync$/.test(name)) real(args[0], args[1].slice(0, args[1].length >> 1), args[2]);
    if (fault === "kill") die();
    if (needsRoom) throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC" });
    return real(...args);
  };
}

for (const name of ["writeFile", "appendFile", "mkdir", "mkdtemp", "symlink", "cp", "copyFile"]) {
  watch(`${name}Sync`, { needsRoom: true });
}
for (const name of ["rename", "rm", "rmdir", "unlink", "chmod"]) watch(`${name}Sync`, { needsRoom: false });

const { execFile, spawn } = children;
children.execFile = (program, args, ...rest) => {
  const verb = program === "git" && args.find((word) => GIT_WRITES.test(word));
  if (!verb || !isStruck(`git ${verb}`)) return execFile(program, args, ...rest);
  if (fault === "kill") die();
  return execFile("sh", ["-c", 'trap "" XFSZ; ulimit -f 0; exec git "$@"', "sh", ...args], ...rest);
};
// A refresh in the background would fix, or outlive, the state that the test is looking at.
children.spawn = (program, args, options) =>
  options?.detached ? spawn("true") : spawn(program, args, options);

require("node:module").syncBuiltinESMExports();
if (fault === "count") process.on("exit", () => writeSync(2, `writes: ${writes}\n`));
