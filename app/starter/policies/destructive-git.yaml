# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: destructive-git
version: 1.0.0
description: Stops Git commands that discard work or rewrite what others have.
constraint_id: destructive-git@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: hard-reset
    match: { run: git reset, flags: [--hard] }
    decision: deny
    message: This discards uncommitted work. Use git reset --keep, or git stash first and reset without --hard.
  - id: discard-changes
    match:
      # A checkout of paths has the flag "--", whether or not it was typed.
      - { run: git checkout, flags: ["--", -f, --force] }
      - { run: git switch, flags: [-f, --force, --discard-changes] }
      - { run: git restore, without_flags: [-S, --staged] }
      - { run: git restore, flags: [-W, --worktree] }
    decision: deny
    message: This discards uncommitted edits, which may not be yours. Set them aside with git stash push -- <paths>.
  - id: clean
    match: { run: git clean, flags: [-f, --force] }
    except: { flags: [-n, --dry-run] }
    decision: deny
    message: Git cannot bring untracked files back. List them with git clean -n, and remove the ones you made by name.
  - id: drop-stash
    match: { run: [git stash drop, git stash clear] }
    decision: deny
    message: A stash may be the only copy of someone's work. Leave it, or apply it with git stash pop.
  - id: forced-removal
    match:
      - { run: git rm, flags: [-f, --force], without_flags: [--cached] }
      - { run: git worktree remove, flags: [-f, --force] }
    decision: deny
    message: Force removes uncommitted changes too. Commit or stash them, then run it without --force.
  - id: delete-branch
    match:
      - { run: git branch, flags: [-D] }
      - { run: git branch, flags: [-d, --delete], all_flags: [-f] }
      - { run: git branch, flags: [-d, --delete], all_flags: [--force] }
    decision: deny
    message: Use git branch -d, which refuses when commits would be lost.
  - id: forced-push
    match:
      - { run: git push, flags: [-f, --force, --mirror, --prune, -d, --delete] }
      - { run: git push, args: ["+*", ":*"] }
    except: { flags: [-n, --dry-run] }
    decision: deny
    message: This overwrites or deletes on the remote. Push normally, use --force-with-lease, or ask the user.
rollout:
  stage: enforced
tests:
  stop:
    - git -C api reset --hard HEAD~1
    - git checkout .
    - git switch --discard-changes main
    - git restore -SW src/app.ts
    - git clean -fdx
    - git stash clear
    - git rm -rf src
    - git branch --delete --force spike/cache
    - git push -uf origin main
    - git push origin :feature/search
  pass:
    - git reset --soft HEAD~1
    - git checkout -b feature/search
    - git restore --staged src/app.ts
    - git clean -nfd
    - git stash pop
    - git rm -rf --cached dist
    - git branch -d feature/search
    - git push --force-with-lease origin HEAD:feature/search
    - git commit -m "Explain why git reset --hard is banned"
