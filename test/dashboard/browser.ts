import { existsSync } from "node:fs";
import path from "node:path";

/** CHROMIUM names another browser of the family. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((dir) => ["chromium", "google-chrome"].map((name) => path.join(dir, name)))
    .find(existsSync);

export async function launchBrowser() {
  const { chromium } = await import("playwright-core");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}
