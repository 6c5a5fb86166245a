/**
 * A stand-in for GitHub: an HTTP server on loopback over real Git repositories. Tests act on it directly, as
 * people would in a browser, while the code under test sees only HTTP. Free of vitest, so the demo can use it.
 */
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { Accounts, ACTIONS_APP_ID, appPrivateKey, type Permissions, type User } from "./accounts.ts";
import { Faults } from "./faults.ts";
import { timestamp } from "./git/objects.ts";
import type { Edits } from "./git/trees.ts";
import { RateLimits } from "./rate-limits.ts";
import { Repo } from "./repo.ts";
import { answer } from "./server.ts";
import { teamJson, userJson } from "./shapes.ts";
import { Webhooks } from "./webhooks.ts";

export interface GitHubOptions {
  /** When its clock starts. Default: now. */
  time?: string;
  /** What the App was granted. Default: all that any flow asks for. */
  permissions?: Permissions;
}

export interface LoggedRequest {
  /** For example `GET /repos/{owner}/{repo}/pulls`. */
  route: string;
  url: string;
  body: unknown;
  login: string | undefined;
  status: number;
  /** It counted against an hourly allowance. */
  charged: boolean;
}

const APP_PERMISSIONS: Permissions = {
  metadata: "read",
  members: "read",
  contents: "write",
  pull_requests: "write",
  issues: "write",
  checks: "write",
  statuses: "write",
};

const TOKEN_LIFETIME_MS = 3_600_000;

export class GitHub {
  readonly dir = realpathSync(mkdtempSync(path.join(tmpdir(), "thymus-github-")));
  readonly accounts = new Accounts();
  readonly org = this.accounts.user("example-org", "Organization");
  readonly repos = new Map<string, Repo>();
  readonly app = {
    id: 4242,
    slug: "thymus",
    installationId: 7,
    /** What GitHub sends back to whoever registers the App from its manifest. */
    manifestCode: "manifest-code",
    permissions: APP_PERMISSIONS,
    webhookSecret: "a-webhook-secret-for-the-stand-in-only",
    get privateKey() {
      return appPrivateKey();
    },
  };
  readonly webhooks = new Webhooks(this.app.webhookSecret);
  readonly faults = new Faults();
  /** As a server might that keeps this mutation from a token. */
  refusesUpdateRefs = false;
  readonly rateLimits = new RateLimits(this);
  /** API requests, for budgets. Git's own are left out. */
  readonly requests: LoggedRequest[] = [];
  /** Requests and replies that GitHub's API description forbids. `close` throws if there are any. */
  readonly violations: string[] = [];
  /** GitHub's own. Lower them to reach them cheaply. */
  readonly limits = {
    pageSize: 100,
    treeEntries: 100_000,
    pullFiles: 3000,
    pullCommits: 250,
    compareFiles: 300,
    blobText: 512_000,
    /** A comparison of more files is refused. GitHub's own limit is on time, and is not published. */
    diffFiles: 20_000,
    /** Each hour, for an installation or a person, and for all of a repository's workflows. */
    requests: 5000,
    actionsRequests: 1000,
  };
  /** Commits that the API does not know yet, although a webhook may have named them. */
  readonly lagging = new Set<string>();
  readonly interceptors: { route: string | RegExp; act: () => unknown }[] = [];
  readonly #server: Server = createServer((request, response) => void answer(this, request, response));
  #url = "";
  #lastId = 0;
  #clockOffset = 0;
  #lastTime = 0;

  static async start(options: GitHubOptions = {}) {
    const github = new GitHub();
    if (options.time) github.setTime(options.time);
    if (options.permissions) github.app.permissions = options.permissions;
    // A busy test must not lose a connection that it is about to reuse.
    github.#server.keepAliveTimeout = 0;
    await new Promise<void>((resolve) => github.#server.listen(0, "127.0.0.1", resolve));
    github.#url = `http://127.0.0.1:${(github.#server.address() as AddressInfo).port}`;
    return github;
  }

  /** The root of the API, which also answers below `/api/v3` as Enterprise Server does, and of clone URLs. */
  get url() {
    return this.#url;
  }

  async close() {
    this.webhooks.sendTo(undefined);
    this.#server.closeAllConnections();
    await new Promise((resolve) => this.#server.close(resolve));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
    if (this.violations.length > 0) {
      throw new Error(`GitHub's API was misused:\n${[...new Set(this.violations)].join("\n")}`);
    }
  }

  /** With `files: null` it has no commits, and awaits a first push. */
  createRepo(
    name = "service",
    options: { files?: Edits | null; writers?: string[]; defaultBranch?: string } = {},
  ) {
    const { files = { "README.md": `# ${name}\n` }, writers = [], defaultBranch = "main" } = options;
    const repo = new Repo(this, this.org, name, defaultBranch);
    for (const login of writers) repo.grant(login, "write");
    if (files) repo.push(defaultBranch, files, { as: "founder", message: "Start" });
    return repo;
  }

  user(login: string) {
    return this.accounts.user(login);
  }

  addTeam(slug: string, members: string[], options: { hidden?: boolean; pending?: string[] } = {}) {
    const { hidden = false, pending } = options;
    const team = { id: this.nextId(), slug, hidden, members: new Set(members), pending: new Set(pending) };
    this.accounts.teams.set(slug.toLowerCase(), team);
    return team;
  }

  setMembership(slug: string, login: string, action: "added" | "removed") {
    const team = this.accounts.teams.get(slug.toLowerCase())!;
    if (action === "added") team.members.add(login);
    else team.members.delete(login);
    const member = userJson(this.user(login));
    this.emit("membership", { action, scope: "team", team: teamJson(team), member }, this.org);
  }

  tokenFor(login: string) {
    return this.accounts.issueToken({ kind: "user", user: this.user(login) });
  }

  installationToken() {
    const user = this.user(`${this.app.slug}[bot]`);
    const expiresAt = Date.now() + TOKEN_LIFETIME_MS;
    return this.accounts.issueToken({ kind: "installation", app: this.app, user, expiresAt });
  }

  /** A workflow's GITHUB_TOKEN: one repository, no teams, and read-only for a pull request from a fork. */
  actionsToken(repo: Repo, options: { fork?: boolean; permissions?: Permissions } = {}) {
    const { members: _, ...asked } = options.permissions ?? APP_PERMISSIONS;
    const granted = Object.entries(asked).map(([name, level]) => [name, options.fork ? "read" : level]);
    const permissions = { ...Object.fromEntries(granted), metadata: "read" };
    return this.accounts.issueToken({
      kind: "actions",
      app: { id: ACTIONS_APP_ID, slug: "github-actions", permissions },
      user: this.user("github-actions[bot]"),
      repository: repo.fullName,
    });
  }

  /** Runs `act` once, just before the next matching request is answered: the way to stage a race. */
  before(route: string | RegExp, act: () => unknown) {
    this.interceptors.push({ route, act });
  }

  setTime(iso: string) {
    this.#clockOffset = Date.parse(iso) - Date.now();
    this.#lastTime = 0;
  }

  /** No two events share a second, so that their order can be told. */
  timestamp() {
    this.#lastTime = Math.max(this.#lastTime + 1000, Date.now() + this.#clockOffset);
    return timestamp(this.#lastTime);
  }

  signature(login: string) {
    return { name: login, email: this.user(login).email, date: this.timestamp() };
  }

  nextId() {
    return ++this.#lastId;
  }

  emit(name: string, payload: Record<string, unknown>, sender: User) {
    this.webhooks.emit(name, {
      ...payload,
      organization: { id: this.org.id, login: this.org.login },
      installation: { id: this.app.installationId },
      sender: userJson(sender),
    });
  }
}
