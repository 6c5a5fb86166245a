import type { Table } from "../grammar.ts";

const VERIFY = "--no-verify --verify";
const STRATEGY = "-s,--strategy= -X,--strategy-option= -S,--gpg-sign=?";
const PATHSPECS = "--pathspec-from-file= --pathspec-file-nul";
const HISTORY = `-n,--max-count= -S= -G= -L= -U=? -M=? -O= --grep= --author= --since,--after= --until,--before=
  --skip= --format,--pretty=? --date= --diff-filter= --output=write`;
const BODY = "-b,--body= -F,--body-file=read";
const PEOPLE = "-a,--assignee= -l,--label= -m,--milestone= -p,--project= -t,--title=";

/** Any other word may be an alias. */
export const GIT_COMMANDS = new Set(
  `add am annotate apply archive bisect blame branch bundle cat-file check-attr check-ignore check-ref-format checkout
  checkout-index cherry cherry-pick clean clone commit commit-graph commit-tree config count-objects credential describe
  diff diff-files diff-index diff-tree difftool fast-export fast-import fetch filter-branch filter-repo for-each-ref
  format-patch fsck gc grep hash-object help init interpret-trailers lfs log ls-files ls-remote ls-tree maintenance merge
  merge-base merge-file merge-tree mergetool mktree mv name-rev notes pack-refs patch-id prune pull push range-diff
  read-tree rebase reflog remote repack replace request-pull rerere reset restore rev-list rev-parse revert rm send-email
  shortlog show show-branch show-ref sparse-checkout stash status submodule subtree switch symbolic-ref tag update-index
  update-ref update-server-info var verify-commit verify-pack verify-tag version whatchanged worktree write-tree`.split(
    /\s+/,
  ),
);

/** git accepts any unique beginning of a long option, so its risky subcommands list all their long flags. */
export const GIT: Table = {
  git: `+complete +strict +abbreviates -C=cwd -c= --config-env= --git-dir= --work-tree= --namespace= --exec-path=?
    --attr-source= <subcommand>`,
  "git add": `${PATHSPECS} --chmod= --all --force --update --patch --dry-run --intent-to-add`,
  "git am": `${VERIFY} -S,--gpg-sign=? -C= -p= --directory= --exclude= --include= --abort --continue --skip`,
  "git apply": "-p= -C= --directory= --exclude= --include= --whitespace= --check --cached --stat",
  "git archive": "-o,--output=write --format= --prefix= --remote=",
  "git blame|annotate": "-L= -S= -C=? -M=? --since= --contents=read",
  "git branch": `-u,--set-upstream-to= --sort= --format= --points-at= --contains=? --no-contains=? --merged=?
    --no-merged=? -t,--track=? --delete --force --move --copy --list --all --remotes --verbose --quiet`,
  "git cat-file": "",
  "git checkout": `-b= -B= --orphan= --conflict= ${PATHSPECS} -t,--track=? --force --detach --merge --patch --ours
    --theirs --quiet --guess --overlay --progress`,
  "git checkout-index": "--prefix= --stage= --all --force --temp --stdin",
  "git cherry-pick|revert": `-m,--mainline= -X,--strategy-option= --strategy= -S,--gpg-sign=? --no-commit --abort`,
  "git clean": "-e,--exclude= --force --dry-run --interactive --quiet",
  "git clone": `-b,--branch= -o,--origin= -c,--config= -j,--jobs= -u,--upload-pack= --depth= --filter= --reference=
    --template= --separate-git-dir=write --shallow-since= --shallow-exclude= --bare --mirror`,
  "git commit": `-m,--message= -F,--file=read -C,--reuse-message= -c,--reedit-message= -t,--template= --author=
    -u,--untracked-files=? -S,--gpg-sign=? --date= --cleanup= --fixup= --squash= --trailer= ${PATHSPECS} ${VERIFY}
    --all --amend --allow-empty --allow-empty-message --dry-run --edit --no-edit --signoff --verbose --no-verbose`,
  "git config": `-f,--file= --blob= -t,--type= --default= --comment= --value= --get --get-all --get-regexp
    --get-urlmatch --unset --unset-all --add --replace-all --list --edit --remove-section --rename-section
    --global --system --local --worktree`,
  "git diff": `${HISTORY} --no-index`,
  "git fetch":
    "--depth= --deepen= -j,--jobs= -o,--server-option= --filter= --refmap= --all --force --prune --tags",
  "git format-patch": "-o,--output-directory=fill",
  "git grep": "-e= -f=read -A= -B= -C= -m,--max-count= --max-depth= --threads=",
  "git init": "-b,--initial-branch= --template= --object-format= --separate-git-dir=write <write>",
  "git log|show|shortlog|whatchanged|rev-list": HISTORY,
  "git merge": `-m,--message= -F,--file=read ${STRATEGY} ${VERIFY} --verify-signatures --no-verify-signatures
    --into-name= --abort --continue --squash --ff --no-ff --ff-only`,
  "git mv": "--force --dry-run",
  "git pull": `${STRATEGY} ${VERIFY} --verify-signatures --no-verify-signatures -r,--rebase=? --depth= --force`,
  "git push": `-o,--push-option= --repo= --receive-pack,--exec= --recurse-submodules= --force-with-lease=? --signed=?
    ${VERIFY} --force --force-if-includes --follow-tags --mirror --prune --delete --dry-run --all --tags --atomic
    --set-upstream --porcelain --progress --verbose --no-verbose --quiet`,
  "git read-tree": "--prefix= --index-output= --reset --dry-run",
  "git rebase": `--onto= -x,--exec=script ${STRATEGY} ${VERIFY} -C= -r,--rebase-merges=? --interactive --abort
    --continue --skip --autosquash --autostash --no-verbose`,
  "git reset": `${PATHSPECS} --hard --soft --mixed --merge --keep --patch --quiet`,
  "git restore": `-s,--source= --conflict= ${PATHSPECS} --staged --worktree --patch --ours --theirs --merge --quiet`,
  "git rm": `${PATHSPECS} --force --cached --dry-run --quiet --ignore-unmatch`,
  "git stash": `-m,--message= ${PATHSPECS} <subcommand>`,
  "git switch": `-c,--create= -C,--force-create= --orphan= --conflict= -t,--track=? --force --discard-changes
    --detach --merge --guess --quiet`,
  "git tag": "-m,--message= -F,--file=read -u,--local-user= --sort= --format= -n=? --delete --force --list",
  "git update-ref": "-m=",
  "git worktree|remote|submodule|reflog|notes|bisect|lfs|sparse-checkout": "<subcommand>",
  // A worktree is part of the repository wherever it lies, so making or removing one gives no path.
  "git worktree add|remove|move": "-b= -B= --reason= --force --detach",
  "git submodule foreach": "+posix",
  "git bisect run": "<command>",

  gh: "-R,--repo= -h,--help:inert <subcommand>",
  "gh pr|issue|repo|release|run|workflow|secret|variable|auth|gist|label|ruleset|cache|config|extension":
    "-q,--jq= --json= --template= <subcommand>",
  "gh pr create|edit": `${BODY} ${PEOPLE} -B,--base= -H,--head= -r,--reviewer=`,
  "gh pr checkout": "-b,--branch=",
  "gh repo sync": "-b,--branch= -s,--source=",
  "gh pr comment|review": BODY,
  "gh pr merge": `${BODY} -t,--subject= -A,--author-email= --match-head-commit=`,
  "gh pr close|reopen": "-c,--comment=",
  "gh issue create|edit": `${BODY} ${PEOPLE}`,
  "gh issue comment": BODY,
  "gh issue close|reopen": "-c,--comment= -r,--reason=",
  "gh release create|edit": "-t,--title= -n,--notes= -F,--notes-file=read --target=",
  "gh release upload": "+uploads <data> <read>",
  "gh release download": "-p,--pattern= -D,--dir=fill -O,--output=write",
  "gh run download": "-n,--name= -p,--pattern= -D,--dir=fill",
  "gh repo clone": "<data> <write> <data>",
  "gh gist create": "+uploads -d,--desc= -f,--filename= <read>",
  "gh secret set": "+uploads -b,--body= -f,--env-file=read -e,--env= -o,--org= -a,--app=",
  "gh api": `-X,--method= -f,--raw-field= -F,--field= -H,--header= --input=read -q,--jq= -t,--template=
    -p,--preview= --hostname= --cache=`,
};
