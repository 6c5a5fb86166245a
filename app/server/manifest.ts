import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { packagePath } from "../machine/package-root.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

export interface Manifest {
  name: string;
  description: string;
  public: boolean;
  default_permissions: Record<string, string>;
  default_events: string[];
}

export function loadManifest(): Manifest {
  return parse(readFileSync(packagePath("app.yml"), "utf8")) as Manifest;
}
