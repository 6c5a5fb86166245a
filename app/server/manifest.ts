import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { packagePath } from "../machine/package-root.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";

export interface AppManifest {
  name: string;
  description: string;
  public: boolean;
  default_permissions: Record<string, string>;
  default_events: string[];
}

export function loadAppManifest(): AppManifest {
  return parse(readFileSync(packagePath("app.yml"), "utf8")) as AppManifest;
}
