policy_id: no-commit-on-main
version: 1.0.0
constraint_id: no-commit-on-main@1
rules:
  - id: on-default
    match: { run: git commit, branch: $DEFAULT }
    decision: deny
    message: Make a branch first, with git switch -c.
rollout:
  stage: enforced
tests:
  stop:
    - { run: git commit -am Fix, facts: { branch: main } }
  pass:
    - { run: git switch -c fix && git commit -am Fix, facts: { branch: main } }
