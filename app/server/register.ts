/** GitHub's manifest flow: a page on this machine sends app.yml to GitHub, which sends back the new App's credentials. */
import { randomUUID } from "node:crypto";
import { messageOf, ThymusError } from "../core/base/errors.ts";
import { createOctokit, DEFAULT_API_URL } from "../github/client.ts";
import { ask } from "../github/errors.ts";
import { ensurePlaceForCredentials, writeCredentials } from "./credentials.ts";
import { createServer, listen } from "./http.ts";
import { loadAppManifest, WEBHOOK_PATH } from "./manifest.ts";
import { renderRegistrationPage, type FilledManifest } from "./registration-page.ts";

export interface RegistrationRequest {
  /** Where GitHub will reach the App. */
  publicUrl: string;
  /** Undefined for a personal account. */
  organization: string | undefined;
  apiUrl: string;
  /** A file that does not exist yet. */
  credentialsPath: string;
  port: number;
}

export interface Registered {
  appId: number;
  installUrl: string;
}

export interface Registration {
  /** The page to open in a browser. */
  url: string;
  /** Settles once the credentials are on disk and the page is closed. */
  done: Promise<Registered>;
}

interface Query {
  Querystring: { state?: string; code?: string };
}

/** GitHub's limit on an App's name. */
const MAX_NAME_LENGTH = 34;

export async function startRegistration(
  request: RegistrationRequest,
  env: NodeJS.ProcessEnv,
): Promise<Registration> {
  refuseBadRequest(request);
  ensurePlaceForCredentials(request.credentialsPath, env);
  // Only someone who can read this terminal can open the page, or hand it credentials.
  const state = randomUUID();
  let finish: (registered: Registered) => void;
  const registered = new Promise<Registered>((resolve) => (finish = resolve));

  const server = createServer();
  server.get<Query>("/", ({ query }, reply) => {
    if (query.state !== state) return reply.code(403).send("Open the address that thymus printed.\n");
    const page = renderRegistrationPage(
      `${formUrl(request)}?state=${state}`,
      manifestFor(request, listener.url),
    );
    return reply.type("text/html; charset=utf-8").send(page);
  });
  server.get<Query>("/registered", async ({ query }, reply) => {
    if (query.state !== state || !query.code) {
      return reply.code(403).send("This is not the registration that thymus began.\n");
    }
    try {
      const app = await saveCredentials(request, query.code);
      finish(app);
      return await reply.header("connection", "close").redirect(app.installUrl, 303);
    } catch (thrown) {
      return reply.code(502).send(`${messageOf(thrown)}\nReload this page within an hour to try again.\n`);
    }
  });
  const listener = await listen(server, { host: "127.0.0.1", port: request.port });
  return { url: `${listener.url}/?state=${state}`, done: registered.finally(() => listener.close()) };
}

function refuseBadRequest({ publicUrl, apiUrl, port }: RegistrationRequest): void {
  if (!Number.isInteger(port) || port < 0 || port > 65_535) {
    throw new ThymusError("--port is out of range.", "Give a whole number from 0 to 65535.");
  }
  for (const url of [publicUrl, apiUrl]) {
    if (URL.canParse(url) && /^https?:\/\//.test(url)) continue;
    throw new ThymusError(
      `${url} is not a web address.`,
      "Write it whole, as in https://thymus.example.com.",
    );
  }
}

function formUrl({ apiUrl, organization }: RegistrationRequest): string {
  // github.com and GHE.com put the API on a subdomain; Enterprise Server puts it under a path.
  const site = new URL(apiUrl).origin.replace("://api.", "://");
  const account = organization === undefined ? "" : `/organizations/${encodeURIComponent(organization)}`;
  return `${site}${account}/settings/apps/new`;
}

function manifestFor(request: RegistrationRequest, localUrl: string): FilledManifest {
  const manifest = loadAppManifest();
  const url = request.publicUrl.replace(/\/+$/, "").replace(new RegExp(`${WEBHOOK_PATH}$`), "");
  // An App's name is unique across GitHub. Its page lets the user choose another.
  const name = `${manifest.name}-${request.organization ?? new URL(url).hostname.replace(/\W+/g, "-")}`;
  return {
    ...manifest,
    name: name.slice(0, MAX_NAME_LENGTH),
    url,
    hook_attributes: { url: url + WEBHOOK_PATH },
    redirect_url: `${localUrl}/registered`,
  };
}

async function saveCredentials(
  { apiUrl, credentialsPath }: RegistrationRequest,
  code: string,
): Promise<Registered> {
  const { data } = await ask("fetch the new App's credentials", "metadata: read", () =>
    createOctokit({ baseUrl: apiUrl }).rest.apps.createFromManifest({ code }),
  );
  writeCredentials(credentialsPath, {
    APP_ID: data.id,
    PRIVATE_KEY: Buffer.from(data.pem).toString("base64"),
    WEBHOOK_SECRET: data.webhook_secret ?? "",
    ...(apiUrl !== DEFAULT_API_URL && { GITHUB_API_URL: apiUrl }),
  });
  return { appId: data.id, installUrl: `${data.html_url}/installations/new` };
}
