import { execFileSync } from "node:child_process";

/** Tests of commands run the built bundles. TEST_BUNDLES names the ones to rebuild, or is `none`. */
export default function setup() {
  const only = process.env.TEST_BUNDLES?.split(",") ?? [];
  if (only[0] === "none") return;
  execFileSync("npm", ["run", "--silent", "bundle", "--", ...only], { stdio: "inherit" });
}
