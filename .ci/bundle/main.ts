/** Builds `dist/`. Each file in `targets/` builds one bundle; names given as arguments build only those. */
import { readdirSync } from "node:fs";

const wanted = process.argv.slice(2);
const targets = readdirSync(new URL("targets", import.meta.url))
  .map((file) => file.replace(/\.ts$/, ""))
  .filter((name) => wanted.length === 0 || wanted.includes(name));

await Promise.all(
  targets.map(async (name) => {
    const target = (await import(`./targets/${name}.ts`)) as { bundle: () => Promise<void> };
    await target.bundle();
  }),
);
