policy_id: leave-git-alone
version: 1.0.0
constraint_id: leave-git-alone@1
# A rule for one task. To use it with no pull request: thymus try leave-git-alone.yaml --for 8h
reach: task
owner: maintainer
expires_at: 2099-12-31
rules:
  - id: changes
    match: { run: git * }
    except: { run: "git {status,diff,log,show,blame,grep,ls-files,rev-parse}" }
    decision: deny
    message: The user looks after Git during this task. Edit the files, and say what you would commit.
rollout:
  stage: enforced
tests:
  stop:
    - git restore src/app.ts
    - git status && git commit -am wip
  pass:
    - git status
    - git diff HEAD~1
