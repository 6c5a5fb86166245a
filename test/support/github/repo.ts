import path from "node:path";
import type { User } from "./accounts.ts";
import { Checks, type CheckRun } from "./checks.ts";
import { BareRepository } from "./git/bare.ts";
import { commitsBetween, isAncestor } from "./git/history.ts";
import { editTree, entryAt, type Edits } from "./git/trees.ts";
import type { GitHub } from "./github.ts";
import { Issue, renderForm } from "./issue.ts";
import { Pull, type PullOptions } from "./pull.ts";
import { Refusal } from "./refusal.ts";
import { checkRunJson, repositoryJson, userJson } from "./shapes.ts";
import { Stack } from "./stack.ts";
import { Statuses } from "./statuses.ts";

export const ROLES = ["none", "read", "triage", "write", "maintain", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const NO_COMMIT = "0".repeat(40);

export interface CommitOptions {
  /** Who commits and pushes. Default: `contributor`. */
  as?: string;
  author?: string;
  message?: string;
}

/** A rule of a ruleset, as GitHub's API spells it. All apply to the default branch. */
export interface Rule {
  type: string;
  parameters?: {
    required_status_checks?: { context: string; integration_id?: number }[];
    [name: string]: unknown;
  };
}

export class Repo {
  readonly github: GitHub;
  readonly id: number;
  readonly owner: User;
  readonly name: string;
  readonly defaultBranch: string;
  readonly parent: Repo | undefined;
  readonly bare: BareRepository;
  readonly refs = new Map<string, string>();
  readonly roles = new Map<User, Role>();
  readonly rules: Rule[] = [];
  /** What classic protection reports as required on the default branch. Merging does not enforce it. */
  readonly classicChecks: { context: string; app_id: number | null }[] = [];
  readonly pulls: Pull[] = [];
  readonly issues: Issue[] = [];
  readonly checks = new Checks(this);
  readonly statuses = new Statuses(this);
  /** As GitHub sets them for a new public repository. A private one on the free plan has no rulesets. */
  readonly settings = { private: false, plan: "free" as "free" | "team", actionsMayOpenPulls: false };
  /** By path. */
  readonly disabledWorkflows = new Map<string, "disabled_inactivity" | "disabled_manually">();
  /** Each hears of every event as it happens. */
  readonly listeners: ((name: string, payload: Record<string, unknown>, sender: User) => void)[] = [];
  /** Every move of a ref, oldest first. */
  readonly activity: { ref: string; before: string; after: string; forced: boolean; by: User; at: string }[] =
    [];
  #cloneUrl: string | undefined;
  /** The commits of each merged pull request, which are slow to work out and never change. */
  readonly #brought = new Map<Pull, Set<string>>();

  constructor(github: GitHub, owner: User, name: string, defaultBranch: string, parent?: Repo) {
    this.github = github;
    this.id = github.nextId();
    this.owner = owner;
    this.name = name;
    this.defaultBranch = defaultBranch;
    this.parent = parent;
    const dir = path.join(github.dir, `${this.fullName}.git`);
    this.bare = new BareRepository(dir, defaultBranch, parent?.objects);
    this.grant(owner.login, "admin");
    github.repos.set(this.fullName.toLowerCase(), this);
  }

  get fullName() {
    return `${this.owner.login}/${this.name}`;
  }

  /** With no credentials, so it serves only to fetch, and only from a public repository. */
  get gitUrl() {
    return `${this.github.url}/${this.fullName}.git`;
  }

  /** With the owner's credentials. */
  get cloneUrl() {
    return (this.#cloneUrl ??= this.gitUrl.replace(
      "://",
      `://git:${this.github.tokenFor(this.owner.login)}@`,
    ));
  }

  get hasRulesets() {
    return !this.settings.private || this.settings.plan !== "free";
  }

  /** Issues and pull requests share their numbers. */
  get nextNumber() {
    return this.pulls.length + this.issues.length + 1;
  }

  pull(number: number) {
    return this.pulls.find((pull) => pull.number === number);
  }

  /** The open and merged pull requests that hold a commit, or brought it to their base. */
  pullsWith(sha: string) {
    return this.pulls.filter((pull) => {
      if (!pull.merged) return pull.state === "open" && pull.commits.some((each) => each.sha === sha);
      if (!this.#brought.has(pull)) {
        const commits = [...commitsBetween(this.objects, pull.merged.onto, pull.merged.sha), ...pull.commits];
        this.#brought.set(pull, new Set(commits.map((each) => each.sha)));
      }
      return this.#brought.get(pull)!.has(sha);
    });
  }

  get objects() {
    return this.bare.objects;
  }

  grant(login: string, role: Role) {
    this.roles.set(this.github.user(login), role);
    this.emit("member", { action: "edited", member: userJson(this.github.user(login)) }, this.owner);
  }

  canWrite(user: User) {
    return ROLES.indexOf(this.roles.get(user) ?? "none") >= ROLES.indexOf("write");
  }

  /** Protects the default branch. `strict` also requires a pull request to be up to date. */
  requireCheck(context: string, options: { appId?: number; strict?: boolean } = {}) {
    this.rules.push({
      type: "required_status_checks",
      parameters: {
        strict_required_status_checks_policy: options.strict ?? false,
        required_status_checks: [{ context, integration_id: options.appId }],
      },
    });
  }

  /** Imports a ruleset from its JSON. Default: the one that the default branch holds. */
  importRuleset(json = this.read(".github/thymus-ruleset.json")!) {
    this.rules.push(...JSON.parse(json).rules);
  }

  rulesFor(branch: string) {
    return branch === this.defaultBranch && this.hasRulesets ? this.rules : [];
  }

  workflowFiles(sha: string) {
    const folder = this.resolveObject(`${sha}:.github/workflows`);
    const names = folder ? [...this.objects.tree(folder).keys()] : [];
    return names.filter((name) => /\.ya?ml$/.test(name)).map((name) => `.github/workflows/${name}`);
  }

  /** Refs that only a merge may move. */
  get lockedRefs() {
    const locked = this.rulesFor(this.defaultBranch).some(
      ({ type }) => type === "pull_request" || type === "required_status_checks",
    );
    return ["refs/pull", ...(locked ? [`refs/heads/${this.defaultBranch}`] : [])];
  }

  /** The commit that a branch, tag, ref or id names. */
  resolve(name: string) {
    if (this.objects.typeOf(name) === "commit") return name;
    const wanted = name === "HEAD" ? this.defaultBranch : name;
    return ["", "refs/", "refs/heads/", "refs/tags/"].map((at) => this.refs.get(at + wanted)).find(Boolean);
  }

  /** The object that `COMMIT:path`, a ref or an id names. */
  resolveObject(expression: string) {
    const [, name, file] = /^([^:]*)(?::(.*))?$/s.exec(expression)!;
    const sha = this.resolve(name) ?? (this.objects.typeOf(name) && name);
    if (!sha || file === undefined) return sha;
    return entryAt(this.objects, this.treeOf(sha), file)?.sha;
  }

  treeOf(sha: string) {
    return this.objects.typeOf(sha) === "commit" ? this.objects.commit(sha).tree : sha;
  }

  read(file: string, ref = this.defaultBranch) {
    const sha = this.resolveObject(`${ref}:${file}`);
    return sha && this.objects.blob(sha).toString();
  }

  /** Makes a commit, and moves no ref. */
  commit(tree: string, parents: string[], options: CommitOptions = {}) {
    const { as = "contributor", author = as, message = `Change ${this.github.nextId()}` } = options;
    const [committer, writer] = [as, author].map((login) => this.github.signature(login));
    return this.objects.writeCommit({ tree, parents, author: writer, committer, message });
  }

  /** Commits on `from` (default: the branch, else the default branch) and moves the branch, whatever the rules. */
  push(branch: string, edits: Edits, options: CommitOptions & { from?: string } = {}) {
    const parent = this.resolve(options.from ?? branch) ?? this.resolve(this.defaultBranch);
    const tree = editTree(this.objects, parent && this.treeOf(parent), edits);
    const sha = this.commit(tree, parent ? [parent] : [], options);
    this.setRef(`refs/heads/${branch}`, sha, options.as ?? "contributor");
    return sha;
  }

  /** Moves or deletes a ref, with all that follows from it: events, and the heads of pull requests. */
  setRef(ref: string, after: string | undefined, login: string) {
    const before = this.refs.get(ref);
    if (before === after) return;
    const clashes = (other: string) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`);
    if (!before && [...this.refs.keys()].some(clashes)) throw new Refusal(422, "Reference update failed");
    if (after === undefined) this.refs.delete(ref);
    else this.refs.set(ref, after);
    this.bare.writeRef(ref, after);
    if (!ref.startsWith("refs/heads/")) return;

    const by = this.github.user(login);
    const forced = Boolean(before && after && !isAncestor(this.objects, before, after));
    const move = { ref, before: before ?? NO_COMMIT, after: after ?? NO_COMMIT, forced };
    this.activity.push({ ...move, by, at: this.github.timestamp() });
    this.emit(
      "push",
      { ...move, created: !before, deleted: !after, commits: [], pusher: { name: login } },
      by,
    );
    for (const pull of (this.parent ?? this).pulls) {
      if (pull.state === "open" && pull.headRepo === this && ref === `refs/heads/${pull.branch}`) {
        pull.follow(after, by, forced);
      }
      if (forced && pull.state === "open" && pull.repo === this && ref === `refs/heads/${pull.base}`) {
        pull.timeline.push({ type: "BaseRefForcePushedEvent", by, at: this.github.timestamp() });
      }
    }
  }

  /** Takes in what real Git did to the bare repository. */
  noticePush(login: string) {
    const onDisk = this.bare.readRefs();
    for (const ref of new Set([...this.refs.keys(), ...onDisk.keys()])) {
      if (!ref.startsWith("refs/pull/")) this.setRef(ref, onDisk.get(ref), login);
    }
  }

  fork(login: string): Repo {
    const existing = this.github.repos.get(`${login}/${this.name}`.toLowerCase());
    const fork =
      existing ?? new Repo(this.github, this.github.user(login), this.name, this.defaultBranch, this);
    fork.setRef(`refs/heads/${this.defaultBranch}`, this.resolve(this.defaultBranch), login);
    return fork;
  }

  openPull(options: PullOptions) {
    const pull = new Pull(this, options);
    if (this.pulls.some((other) => other.state === "open" && other.duplicates(pull))) {
      throw new Refusal(422, `Validation Failed: A pull request already exists for ${options.head}.`);
    }
    this.pulls.push(pull);
    pull.open();
    return pull;
  }

  /** Pushes the edits to a new branch, here or in the author's fork, and opens a pull request. */
  propose(
    edits: Edits,
    options: CommitOptions & Partial<PullOptions> & { branch?: string; fork?: boolean } = {},
  ) {
    const {
      as = "contributor",
      base = this.defaultBranch,
      branch = `change-${this.pulls.length + 1}`,
    } = options;
    const headRepo = options.fork ? this.fork(as) : this;
    headRepo.push(branch, edits, { ...options, from: this.resolve(base) });
    return this.openPull({ ...options, head: branch, headRepo });
  }

  openIssue(login: string, body: string) {
    const issue = new Issue(this, login, body);
    this.issues.push(issue);
    issue.emit("opened", issue.user);
    return issue;
  }

  /** Fills in one of the default branch's issue forms, by its fields' ids. */
  fileForm(login: string, form: string, answers: Record<string, string>) {
    return this.openIssue(login, renderForm(this.read(`.github/ISSUE_TEMPLATE/${form}`), answers));
  }

  /** Presses one of a completed run's own buttons. */
  click(run: CheckRun, label: string, login: string) {
    const button = run.status === "completed" && run.actions?.find((each) => each.label === label);
    if (!button) throw new Refusal(404, `The check has no button ${label}`);
    const payload = {
      action: "requested_action",
      check_run: checkRunJson(this, run),
      requested_action: { identifier: button.identifier },
    };
    this.emit("check_run", payload, this.github.user(login));
  }

  /** Makes a stack of pull requests that are already open, from the bottom up. */
  stack(...layers: Pull[]) {
    return new Stack(layers);
  }

  /** The Re-run button. */
  rerequest(run: CheckRun, login: string) {
    run.suite.queued = true;
    this.emit(
      "check_run",
      { action: "rerequested", check_run: checkRunJson(this, run) },
      this.github.user(login),
    );
  }

  /** The App is installed on the organisation's repositories, and not on forks. */
  emit(name: string, payload: Record<string, unknown>, sender: User) {
    if (this.parent) return;
    this.github.emit(name, { ...payload, repository: repositoryJson(this) }, sender);
    for (const listener of this.listeners) listener(name, payload, sender);
  }
}
