/** What drafts and respellings assume about common programs. A wrong entry costs a worse draft, never a wrong verdict. */

const words = (text: string): ReadonlySet<string> => new Set(text.split(" "));

/** Rarely what a constraint is about. What they read or write may be. */
export const INCIDENTAL = words(
  ": [ test true false cd pwd ls echo printf cat head tail grep rg sort uniq wc cut tr sed awk jq tee find " +
    "xargs sleep which env export set source . command time timeout nohup nice exec eval date mkdir touch " +
    "cp mv rm rmdir ln diff stat file less npx bunx",
);

/** Programs that run whatever script they are given. */
export const INTERPRETERS = words("python node bash sh zsh ruby perl php tsx");

/** Subcommands that change something. */
export const VERBS =
  /^(install|uninstall|add|remove|rm|rmi|rb|delete|destroy|drop|reset|purge|prune|flush(all|db)?|wipe|terminate|kill|stop|restart|disable|apply|deploy|publish|unpublish|release|push|merge|upgrade|update|migrate|rollback|drain|scale|create|approve)([-:][\w:-]+)?$/i;

const FORCE = ["--force", "-f"];
const ALL = ["--all", "-a"];
const GLOBAL = ["--global", "-g"];
const YES = ["--yes", "-y"];
const RELEASE = ["--release", "-r"];
const WORKSPACE = ["--workspace", "--all"];

/** Flags that rules often name, each with its other spellings. An entry holds for its subcommands too. */
const FLAG_SPELLINGS: Record<string, string[][]> = {
  "git push": [FORCE, ["--force-with-lease"], ["--delete", "-d"], ["--mirror"], ["--no-verify"]],
  "git commit": [["--no-verify", "-n"], ["--amend"], ALL],
  "git add": [FORCE, ["--all", "-A"], ["--update", "-u"]],
  "git reset": [["--hard"]],
  "git clean": [FORCE],
  "git checkout": [FORCE],
  "git rebase": [["--interactive", "-i"]],
  "git branch": [["-D"], FORCE],
  "git tag": [["--delete", "-d"], FORCE],
  "git pull": [["--rebase", "-r"]],
  "git rm": [FORCE],
  "git stash": [["--include-untracked", "-u"], ALL],
  "git switch": [["--create", "-c"], FORCE],
  "git worktree remove": [FORCE],
  "helm upgrade": [["--install", "-i"]],
  npm: [GLOBAL, FORCE, YES],
  npx: [YES],
  pnpm: [GLOBAL],
  bun: [GLOBAL],
  "pip install": [
    ["--upgrade", "-U"],
    ["--editable", "-e"],
  ],
  "pip uninstall": [YES],
  "cargo build": [RELEASE, WORKSPACE],
  "cargo check": [RELEASE, WORKSPACE],
  "cargo clippy": [RELEASE, WORKSPACE],
  "cargo test": [RELEASE, WORKSPACE],
  "docker compose down": [["--volumes", "-v"]],
  "docker image prune": [ALL, FORCE],
  "docker rm": [FORCE, ["--volumes", "-v"]],
  "docker rmi": [FORCE],
  "docker system prune": [ALL, FORCE],
  "docker volume prune": [ALL, FORCE],
  "docker volume rm": [FORCE],
  "gh pr create": [["--fill", "-f"]],
  chmod: [["--recursive", "-R"]],
  chown: [["--recursive", "-R"]],
  curl: [["--insecure", "-k"]],
  jest: [["--updateSnapshot", "-u"]],
  prettier: [["--write", "-w"]],
  rm: [["--recursive", "-r", "-R"], FORCE],
  sed: [["--in-place", "-i"]],
  vitest: [["--update", "-u"]],
};

/** Lists the well-known flags of a command, each with its other spellings. */
export function flagSpellingsOf(command: string): string[][] {
  return Object.entries(FLAG_SPELLINGS).flatMap(([key, groups]) =>
    `${command} `.startsWith(`${key} `) ? groups : [],
  );
}

/** Lists the ways to write one of a command's flags, or undefined for a flag that is not well known. */
export function spellingsOfFlag(command: string, flag: string): string[] | undefined {
  return flagSpellingsOf(command).find((group) => group.includes(flag));
}

/** Commands that honour `--dry-run`. Elsewhere the flag may be ignored, and would be a way round the rule. */
export const HAS_DRY_RUN =
  /^(git (push|clean)|pip install|npm (publish|install)|cargo publish|rsync|helm \w+|aws s3 \w+)$/;

/** Uses of a command that change nothing, which a ban on that command does not mean. */
export const ONLY_LOOKS = ["git stash list", "git stash show", "git worktree list", "git submodule status"];

/** An everyday use of the program, which a rule about another use must leave alone. */
export const EVERYDAY: Record<string, string> = {
  apt: "apt list --installed",
  aws: "aws s3 ls",
  cargo: "cargo build",
  docker: "docker ps",
  gcloud: "gcloud config list",
  gh: "gh pr view",
  git: "git status",
  helm: "helm list",
  kubectl: "kubectl get pods",
  make: "make test",
  npm: "npm test",
  pip: "pip list",
  pnpm: "pnpm test",
  psql: "psql -c 'SELECT 1'",
  pulumi: "pulumi preview",
  systemctl: "systemctl status",
  terraform: "terraform plan",
  tofu: "tofu plan",
  yarn: "yarn test",
};

/** Commands that stand in for one another. */
export const FAMILIES: string[][] = [
  ["pip install", "python -m pip install", "pipx install", "uv pip install", "conda install"],
  ["npm install", "npm add", "yarn add", "pnpm add", "bun add"],
  ["npm publish", "yarn publish", "pnpm publish"],
  ["apt install", "apt-get install", "dpkg -i"],
  ["terraform destroy", "terraform apply -destroy", "tofu destroy", "terragrunt destroy"],
  ["terraform apply", "tofu apply", "terragrunt apply"],
  ["docker run", "podman run"],
  ["kubectl delete", "oc delete"],
  ["kill", "pkill", "killall"],
];

/**
 * A command, and another of the same program that does its job. One that ends in `…` may have further arguments, which
 * the twin takes too. Each is listed in one direction: whoever bans `docker kill` may want `stop`.
 */
export type Twins = readonly [command: string, twin: string][];

/** The twin does the same harm or more, so it is no remedy for the command. */
export const HARSHER_TWINS: Twins = [
  ["apt remove …", "apt purge"],
  ["git stash drop", "git stash clear"],
  ["prisma migrate reset", "prisma db push --force-reset"],
  ["systemctl stop …", "systemctl disable --now"],
  ["terraform destroy …", "terraform apply -destroy"],
];

/** Some teams ban the command so that the twin is used, and only a person can say whether this one does. */
const RIVAL_TWINS: Twins = [
  ["apt upgrade …", "apt full-upgrade"],
  ["docker stop …", "docker kill"],
  ["git checkout -- …", "git restore"],
  ["git checkout -b …", "git switch -c"],
  ["git rebase", "git pull --rebase"],
  ["helm install …", "helm upgrade --install"],
  ["npm install", "npm ci"],
  ["poetry install", "poetry sync"],
];

export const TWINS: Twins = [...HARSHER_TWINS, ...RIVAL_TWINS];

/** Flags of one command that stand in for one another. */
export const OTHER_FLAGS: [command: string, flags: string[]][] = [
  ["git push", ["--force", "-f", "--force-with-lease"]],
  ["git commit", ["--no-verify", "-n"]],
  ["git clean", ["--force", "-f"]],
  ["npm install", ["--global", "-g"]],
];
