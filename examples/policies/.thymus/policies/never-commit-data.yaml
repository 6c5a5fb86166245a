policy_id: never-commit-data
version: 1.0.0
constraint_id: never-commit-data@1
rules:
  - id: databases
    match: { commits: "**/*.{db,sqlite,sqlite3}" }
    decision: deny
    message: Take the database out of the commit with git restore --staged, and add it to .gitignore.
rollout:
  stage: enforced
tests:
  stop:
    - git add -f data/finance.db && git commit -m 'Add data'
    - [{ write: demo.db }, git add -A, git commit -m 'Add a demo']
    - { run: git commit -m 'Add data', facts: { commits: [app.py, data/finance.db] } }
  pass:
    - { run: git commit -am 'Fix totals', facts: { commits: [app.py] } }
    - git rm --cached data/finance.db && git commit -m 'Stop tracking data'
