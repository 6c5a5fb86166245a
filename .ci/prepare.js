/**
 * Builds the bundles when npm prepares the package. It is plain JavaScript, since nothing may be installed yet.
 *
 * For a global install from a Git URL, npm prepares its temporary clone with a second global install
 * (https://github.com/npm/cli/issues/8440). That brings no build tools, and leaves a link to the clone where the package
 * is about to be unpacked. Both are put right here.
 */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import path from "node:path";

const { npm_execpath: npmPath, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
const npm = (...args) => execFileSync(process.execPath, [npmPath, ...args], { stdio: ["ignore", 2, 2] });
const HERE = ["--global=false", "--location=project", `--prefix=${process.cwd()}`];

if (!existsSync("node_modules/esbuild")) npm("ci", ...HERE, "--include=dev", "--ignore-scripts");
npm("run", "bundle", ...HERE);

// npm sets this while it prepares a temporary clone.
if (process.env._PACOTE_NO_PREPARE_ !== undefined) {
  const installed = path.join(prefix, "lib/node_modules", name);
  if (existsSync(installed) && realpathSync(installed) === process.cwd()) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
