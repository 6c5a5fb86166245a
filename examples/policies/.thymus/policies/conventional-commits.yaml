policy_id: conventional-commits
version: 1.0.0
constraint_id: conventional-commits@1
rules:
  - id: subject
    match: { run: git commit }
    # \A is the start of the message. ^ would match at each of its lines.
    except: { text: '\A(feat|fix|docs|chore|refactor|test)(\([^)]+\))?!?: \S' }
    decision: deny
    message: 'Begin the message with "type(scope): ". The types are feat, fix, docs, chore, refactor and test.'
rollout:
  stage: enforced
tests:
  stop:
    - git commit -am wip
    - "git commit -m 'Tidy up' -m 'fix: only in the body'"
    - { run: git commit -F notes.txt, facts: { before: Tidy up } }
  pass:
    - "git commit -m 'fix(tui): keep the scroll position'"
    - "git commit -F - <<'EOF'\ndocs: explain stories\n\nMore detail.\nEOF"
    - git commit --amend --no-edit
