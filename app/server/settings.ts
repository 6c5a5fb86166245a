import { createPrivateKey } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { unique } from "../core/base/collections.ts";
import { messageOf, ThymusError } from "../core/base/errors.ts";
import { DEFAULT_API_URL, type Patience } from "../github/client.ts";
import { pacingOf } from "../github/connect.ts";

export interface Settings extends Patience {
  appId: number;
  /** PEM. */
  privateKey: string;
  webhookSecret: string;
  apiUrl: string;
  host: string;
  port: number;
  redisUrl: string | undefined;
  concurrency: number;
  sweepMs: number;
  /** Zero turns the monitor off. */
  monitorMs: number;
  cacheBytes: number;
  logLevel: string;
  /** Holds a lower-case folder `owner/name` of cases for each repository that has any. */
  heldOutFolder: string | undefined;
  /** How long a replica may be silent before another takes its jobs. */
  leaseMs: number;
}

/** Probot's fallback, "development", is shorter than this, as are the usual placeholders. */
const MIN_SECRET_LENGTH = 16;
const LOG_LEVELS = ["trace", "debug", "info", "warn", "error", "fatal", "silent"];
const REGISTER = "`thymus serve --register URL` creates the App and writes its credentials.";

/** Throws with every problem at once. No message repeats a secret. */
export function loadSettings(env: NodeJS.ProcessEnv): Settings {
  const problems: { message: string; hint: string }[] = [];
  const refuse = (variable: string, message: string, hint: string): void =>
    void problems.push({ message: `${variable} ${message}.`, hint });

  function whole(variable: string, fallback: number | undefined, min: number, max: number): number {
    const value = env[variable] ? Number(env[variable]) : fallback;
    if (value === undefined) refuse(variable, "is not set", REGISTER);
    else if (!Number.isInteger(value) || value < min || value > max) {
      refuse(variable, "is out of range", `For ${variable}, give a whole number from ${min} to ${max}.`);
    }
    return value ?? min;
  }

  function url(variable: string, protocols: RegExp, example: string): string | undefined {
    const value = env[variable] || undefined;
    if (value !== undefined && !(URL.canParse(value) && protocols.test(value))) {
      refuse(variable, "is not a usable URL", `Write ${variable} as ${example}.`);
    }
    return value?.replace(/\/+$/, "");
  }

  function privateKey(): string {
    try {
      const text = env.PRIVATE_KEY_PATH ? readFileSync(env.PRIVATE_KEY_PATH, "utf8") : env.PRIVATE_KEY;
      if (text) return parsePrivateKey(text);
      refuse("PRIVATE_KEY", "is not set, nor is PRIVATE_KEY_PATH", REGISTER);
    } catch (thrown) {
      const variable = env.PRIVATE_KEY_PATH ? "PRIVATE_KEY_PATH" : "PRIVATE_KEY";
      const hint = "Give the .pem file from the App's settings page, as it is or in base64.";
      refuse(variable, `does not give a private key (${messageOf(thrown)})`, hint);
    }
    return "";
  }

  const settings: Settings = {
    appId: whole("APP_ID", undefined, 1, Number.MAX_SAFE_INTEGER),
    privateKey: privateKey(),
    webhookSecret: env.WEBHOOK_SECRET ?? "",
    apiUrl: url("GITHUB_API_URL", /^https?:/, "https://HOST/api/v3") ?? DEFAULT_API_URL,
    host: env.HOST || "127.0.0.1",
    port: whole("PORT", 3000, 0, 65_535),
    redisUrl: url("REDIS_URL", /^rediss?:/, "redis://HOST:6379"),
    concurrency: whole("THYMUS_CONCURRENCY", 4, 1, 64),
    sweepMs: whole("THYMUS_SWEEP_MINUTES", 15, 1, 1_440) * 60_000,
    monitorMs: whole("THYMUS_MONITOR_HOURS", 6, 0, 168) * 3_600_000,
    cacheBytes: whole("THYMUS_CACHE_MB", 128, 1, 65_536) * 1024 * 1024,
    logLevel: env.LOG_LEVEL || "info",
    heldOutFolder: env.THYMUS_HELD_OUT || undefined,
    pacing: pacingOf(env),
    leaseMs: 60_000,
  };
  if (settings.webhookSecret.trim().length < MIN_SECRET_LENGTH) {
    refuse(
      "WEBHOOK_SECRET",
      settings.webhookSecret ? `is shorter than ${MIN_SECRET_LENGTH} characters` : "is not set",
      "Make a secret with `openssl rand -hex 32`, and give the App the same.",
    );
  }
  if (settings.heldOutFolder !== undefined && !existsSync(settings.heldOutFolder)) {
    refuse(
      "THYMUS_HELD_OUT",
      "names no folder",
      "Give the folder that holds OWNER/NAME/ for each repository.",
    );
  }
  if (!LOG_LEVELS.includes(settings.logLevel)) {
    refuse("LOG_LEVEL", "is unknown", `The log levels are ${LOG_LEVELS.join(", ")}.`);
  }

  if (problems.length === 0) return settings;
  const lines = problems.map(({ message }) => `  ${message}`);
  const hints = unique(problems.map(({ hint }) => hint));
  throw new ThymusError(["The App cannot start.", ...lines].join("\n"), hints.join("\n"));
}

/** Hosts differ in how they carry a value of several lines, so take it plain, escaped or in base64. */
function parsePrivateKey(text: string): string {
  const pem = text.includes("-----BEGIN")
    ? text.replaceAll("\\n", "\n")
    : Buffer.from(text, "base64").toString();
  return createPrivateKey(pem).export({ type: "pkcs8", format: "pem" }).toString();
}
