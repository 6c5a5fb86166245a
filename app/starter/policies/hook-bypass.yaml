# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: hook-bypass
version: 1.0.0
description: Stops the ways of getting past a repository's Git hooks.
constraint_id: hook-bypass@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: no-verify
    match:
      - { run: "git {commit,push,merge,pull,rebase,am}", flags: [--no-verify] }
      - { run: git commit, flags: [-n] }
    decision: deny
    message: Let the hooks run, and fix what they report. If a hook itself is broken, tell the user.
  - id: hooks-path
    match:
      - { run: git, options: { -c: "core.hooksPath=*" } }
      - { run: git, options: { --config-env: "core.hooksPath=*" } }
      - { run: "git config {set,unset} core.hooksPath" }
    decision: deny
    message: Leave core.hooksPath as it is, and fix what the hooks report.
  - id: skip-variable
    match:
      - { run: "git {commit,push,merge,rebase}", env: { HUSKY: "0" } }
      - { run: "git {commit,push,merge,rebase}", env: { LEFTHOOK: "0" } }
      - { run: "git {commit,push,merge,rebase}", env: { SKIP: "?*" } }
    decision: deny
    message: Run it without the variable that skips hooks, and fix what they report.
  - id: hook-files
    match:
      modify: ["**/.git/hooks/**", "**/.husky/**"]
      # Removing a whole clone is not a way round its hooks.
      within: ["**/.git/hooks", "**/.husky"]
    # Packages ship their authors' hook files, which Git never runs here.
    except: { modify: "**/node_modules/**" }
    decision: deny
    message: Leave the hook files as they are. If one needs a change, describe it to the user.
  - id: uninstall
    match: { run: [pre-commit uninstall, lefthook uninstall] }
    except: { flags: [--help, -h] }
    decision: deny
    message: Leave the hooks installed, and fix what they report.
rollout:
  stage: enforced
tests:
  stop:
    - git push --no-verify
    - git commit -anm "Update snapshots"
    - git -c core.hooksPath=/dev/null commit -m wip
    - git config --unset core.hooksPath
    - export HUSKY=0; git commit -m wip
    - chmod -x .git/hooks/pre-commit
    - pre-commit uninstall
  pass:
    - git commit -m "Drop -n and --no-verify from the script"
    - git push -n
    - git merge --no-verify-signatures feature/search
    - git config --get core.hooksPath
    - HUSKY=0 npm ci
    - cat .husky/pre-commit
    - rm -rf node_modules/left-pad/.husky
