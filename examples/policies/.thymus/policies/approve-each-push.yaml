policy_id: approve-each-push
version: 1.0.0
constraint_id: approve-each-push@1
rules:
  - id: push
    match:
      - run: git push
      - tool: "*/{push_files,create_or_update_file}"
    except: { flags: [-n, --dry-run] }
    decision: ask
    message: Tell the user what will be pushed, and where.
rollout:
  stage: enforced
tests:
  stop:
    - git push
    - [git push, git push --force-with-lease]
    - with-env git push origin main
    - { tool: mcp__github__push_files, input: { branch: main } }
  pass:
    - git push --dry-run
    - git stash push
