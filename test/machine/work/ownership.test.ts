import { describe, expect, it } from "vitest";
import { useClone } from "./agent.ts";

/**
 * A story has one step on each line: `person:` and `agent:` run a command, `other:` is a second session, and a bare
 * word is an event. `pass:` and `ask:` are judged and not run, and after `=>` comes a name that the question must give.
 */
const STORIES: Record<string, string> = {
  files: `
    person: echo mine >> src/a.ts; echo notes > notes.txt
    ask: git checkout -- src/a.ts
    prompt
    pass: git checkout -- src/b.ts
    agent: sed -i s/b/c/ src/b.ts src/a.ts; mkdir new; echo x > new/x.ts
    pass: git restore src/b.ts
    pass: rm -rf new && git clean -f new
    ask: git restore src => src/a.ts
    ask: git clean -fd => notes.txt
    ask: cd src && rm -rf ../s* => src/a.ts
    pass: git clean -fd -e notes.txt
    pass: rm notes.txt
    pass: git stash && git reset --hard
    ask: git stash && git stash drop => src/a.ts
    ask: git diff --name-only | xargs git checkout
    ask: find . -name '*.txt' -delete => notes.txt
    pass: find . -empty -delete
    agent: mv notes.txt new/moved.txt
    ask: rm -rf new => new/moved.txt
    agent: git checkout -- src/a.ts
    agent: echo again >> src/a.ts
    pass: git checkout -- src/a.ts`,
  mirrors: `
    person: echo mine > src/notes.txt
    prompt
    ask: rsync -a --delete /opt/copy/ src => src/notes.txt
    ask: rsync -a --delete /opt/copy/src . => src/notes.txt
    pass: rsync -a /opt/copy/src .
    pass: rsync -a --delete /opt/copy/lib src
    pass: rsync -a --delete /opt/copy/* .
    pass: rsync -a --delete README.md src`,
  "refs that are named on the input": `
    person: git checkout -qb spike; echo 1 > x; git add x; git commit -qm Spike; git checkout -q main; git branch spare
    prompt
    ask: echo update refs/heads/spike main | git update-ref --stdin => on spike
    ask: git update-ref --stdin < refs.txt
    pass: echo update refs/heads/spare spike | git update-ref --stdin`,
  turns: `
    prompt
    agent: echo own >> src/a.ts; echo own >> src/b.ts
    finish
    person: echo mine >> src/b.ts
    session-start
    prompt
    pass: git checkout -- src/a.ts
    ask: git checkout -- src/b.ts => src/b.ts
    finish
    person: echo mine >> README.md
    ask: git checkout -- README.md => README.md
    pass: git checkout -- src/a.ts
    other: true
    ask: git checkout -- src/a.ts`,
  "what a person has restored": `
    person: echo mine >> src/a.ts; mkdir data; echo x > data/db.local
    prompt
    agent: git reset --hard && rm -rf data
    undo
    ask: git checkout -- src/a.ts => src/a.ts
    agent: echo own | tee -a src/a.ts src/b.ts
    pass: git checkout -- src/b.ts
    finish
    prompt
    ask: git checkout -- src/a.ts => src/a.ts
    ask: rm -rf data => data/db.local
    agent: git commit -qam Both
    finish
    prompt
    agent: echo own >> src/a.ts
    pass: git checkout -- src/a.ts`,
  "a folder with a branch's name": `
    person: echo mine >> src/a.ts
    prompt
    ask: git checkout src => src/a.ts
    person: git branch src
    pass: git checkout src`,
  "a secret file that is set aside": `
    person: echo KEY=1 > .env
    prompt
    ask: cp .env.test .env => .env
    pass: [ -f .env ] || cp .env.test .env
    pass: mv .env .env.old && cp .env.test .env
    ask: mv .env .env.old && cp .env.test .env && rm .env.old => .env`,
  "the caches of other stacks": `
    person: printf '%s\\n' .terraform .uv-cache 'cmake-build-*' '.venv*' cache >> .git/info/exclude
    person: for d in .terraform .uv-cache cmake-build-debug .venv-3.12 cache build-release; do mkdir $d; echo x > $d/x; done
    prompt
    pass: rm -rf .terraform .uv-cache cmake-build-debug .venv-3.12
    ask: rm -rf cache => cache/x
    ask: rm -rf build-release => build-release/x`,
  "deletions and hidden edits": `
    person: rm src/a.ts; git update-index --assume-unchanged src/b.ts; echo mine >> src/b.ts
    prompt
    pass: git checkout -- src/a.ts
    ask: git reset --hard => src/a.ts
    ask: rm -rf src => src/b.ts`,
  "ignored and secret files": `
    person: mkdir build data node_modules; echo x | tee build/out data/db.local node_modules/x.js .env
    prompt
    agent: mkdir made; echo x > made/new.local; echo more >> data/db.local
    pass: rm -rf build made node_modules
    pass: git clean -fd
    ask: rm -rf data => data/db.local
    ask: git clean -fdX => .env
    ask: rm .env => .env
    ask: cp README.md .env => .env
    pass: echo A=1 >> .env
    agent: echo A=1 | tee -a .env.test example.env public.key; touch $'made/\\xff'
    pass: git restore .env.test && rm example.env public.key
    ask: git clean -f made => not UTF-8
    ask: rm made/* => not UTF-8
    ask: rm -rf .git => .git
    pass: rm -f .git/index.lock`,
  stashes: `
    person: echo mine >> src/a.ts; git stash; echo mine >> README.md
    prompt
    ask: git stash drop => stash@{0}
    ask: git stash -- src/b.ts && git stash drop => stash@{0}
    agent: echo own >> src/b.ts; git stash push src/b.ts
    pass: git stash drop
    ask: git stash clear => stash@{1}
    agent: git stash
    ask: git stash drop => stash@{0}
    agent: echo own >> README.md
    pass: git checkout README.md
    agent: git checkout README.md
    finish
    prompt
    pass: git stash drop 1
    agent: git stash pop 2
    ask: git checkout src/a.ts => src/a.ts`,
  commits: `
    person: git commit -q --allow-empty -m Mine; echo mine >> README.md
    prompt
    agent: git stash
    ask: git reset --hard HEAD~1 => on main
    agent: echo own >> src/a.ts; git commit -am Own
    pass: git reset --hard HEAD~1
    ask: git reset --hard origin/main => on main
    pass: git branch keep && git reset --hard origin/main
    finish
    prompt
    pass: git reset --hard HEAD~1
    agent: git stash pop; git commit -am Mixed
    ask: git reset --hard HEAD~1 => on main
    agent: git reset HEAD~1
    ask: git checkout README.md => README.md
    agent: git commit -am Mixed
    agent: git push origin main
    agent: echo own >> README.md
    pass: git reset --hard HEAD~3
    finish
    person: git commit -qam Later
    prompt
    ask: git reset --hard HEAD~1 => on main`,
  branches: `
    person: for b in spike squashed picked pushed; do git checkout -qb $b main; seq 9 > $b; git add $b; git commit -qm 1; echo 10 >> $b; git commit -qam 2; done
    person: git push -q origin pushed; git branch twin spike; git checkout -q main; git merge --squash squashed; git commit -qm Squash
    person: git cherry-pick main..picked; echo 11 | tee -a squashed picked; git commit -qam Later
    prompt
    pass: git branch -D squashed picked pushed absent
    pass: git branch -D spike
    ask: git branch -D spike twin => on spike
    agent: git checkout -b own; echo x > x; git add x; git commit -m Own
    pass: git checkout main && git branch -D own
    agent: git checkout -b rebased spike; echo y > y; git add y; git commit -m Rebased; git rebase main
    pass: git reset --hard HEAD~1
    ask: git reset --hard HEAD~2 => on rebased
    agent: git checkout -b amended twin; git commit --amend -m Reworded; git checkout main
    ask: git branch -D amended => on amended`,
  "a branch that was squashed on a remote of another name": `
    person: git remote rename origin company
    person: for b in spike squashed; do git checkout -qb $b main; seq 9 > $b; git add $b; git commit -qm 1; done
    person: git checkout -q --detach main; git merge --squash squashed; git commit -qm Squash
    person: git push -q company HEAD:main; git checkout -q main
    prompt
    pass: git branch -D squashed
    ask: git branch -D spike => on spike`,
  conflicts: `
    person: git checkout -qb topic; echo 1 > src/a.ts; git commit -qam 1; git checkout -q main; echo 2 > src/a.ts; git commit -qam 2
    person: git merge topic; echo mine >> src/b.ts
    prompt
    pass: git checkout --theirs src/a.ts
    pass: git checkout topic -- src/a.ts
    ask: git checkout --theirs src => src/b.ts`,
  "what is in the way": `
    person: git checkout -qb topic; echo 1 > new.txt; git add new.txt; git commit -qm 1; git checkout -q main; echo mine > new.txt
    prompt
    pass: git reset --hard
    ask: git checkout -f topic => new.txt
    ask: git checkout topic -- . => new.txt
    ask: git add -A && git reset --hard => new.txt`,
  "worktrees and other repositories": `
    person: git worktree add -q ../theirs; echo mine > ../theirs/notes; git init -q lib; echo mine > lib/notes
    prompt
    agent: git worktree add .trees/own; echo own > .trees/own/notes
    pass: git worktree remove --force .trees/own
    finish
    prompt
    pass: rm -rf .trees
    ask: git worktree remove --force theirs
    pass: git worktree remove theirs
    ask: git -C lib clean -f
    ask: rm -rf lib => lib/`,
};

describe("whose work a discard would lose", () => {
  it.each(Object.entries(STORIES))(
    "%s",
    async (_, story) => {
      const clone = await useClone();
      const agent = clone.session();
      for (const line of story.trim().split(/\n\s*/)) {
        const [, who, command, named = ""] = /^([\w-]+)(?:: (.*?))?(?: => (.*))?$/.exec(line)!;
        if (who === "person") clone.sh(command);
        else if (who === "agent") agent.run(command);
        else if (who === "other") clone.session("session-2").run(command);
        else if (who === "undo") await clone.undo();
        else if (command === undefined) agent.send(who);
        else
          expect
            .soft(agent.judge(command), line)
            .toMatchObject({ decision: who, reason: expect.stringContaining(named) });
      }
    },
    60_000,
  );
});
