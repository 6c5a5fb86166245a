policy_id: check-in-full
version: 1.0.0
constraint_id: check-in-full@1
rules:
  - id: whole-output
    match:
      - { run: npm run check, piped_to: [head, tail] }
      - { run: npm run check, background: true }
    decision: deny
    message: Run npm run check in the foreground, and read all that it prints.
rollout:
  stage: enforced
tests:
  stop:
    - npm run check 2>&1 | tail -20
    - npm run check > check.log &
  pass:
    - npm run check
    - npm run check && git log --oneline | tail -3
