/** `npm run test:agents`: installs the pinned CLIs, then runs their tests with no network but loopback. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { CLIENTS_FOLDER, PACKAGES } from "./clients.ts";

mkdirSync(CLIENTS_FOLDER, { recursive: true });
writeFileSync(
  path.join(CLIENTS_FOLDER, "package.json"),
  JSON.stringify({ private: true, dependencies: PACKAGES }),
);
execFileSync("npm", ["install", "--prefix", CLIENTS_FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"], {
  stdio: "inherit",
});

const LOOPBACK_UP = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const isolation = [
  ["unshare", "--net", ...LOOPBACK_UP],
  ["unshare", "--net", "--map-root-user", ...LOOPBACK_UP],
].find(([program, ...args]) => spawnSync(program, [...args, "true"]).status === 0);
if (!isolation)
  console.warn("No network namespace can be made here (it needs unshare and ip), so none is used.");

const vitest = [
  "npx",
  "vitest",
  "run",
  "--config",
  "test/real-agents/vitest.config.ts",
  ...process.argv.slice(2),
];
const [program, ...args] = [...(isolation ?? []), ...vitest];
process.exitCode = spawnSync(program, args, { stdio: "inherit" }).status ?? 1;
