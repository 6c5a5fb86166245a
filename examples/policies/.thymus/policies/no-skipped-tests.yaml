policy_id: no-skipped-tests
version: 1.0.0
constraint_id: no-skipped-tests@1
rules:
  - id: skip
    match:
      write: "**/*.test.{js,ts,tsx}"
      content: '\b(it|test|describe)\.(skip|only)\('
    decision: warn
    message: This switches tests off. Fix the test or the code, or tell the user that you skipped it and why.
rollout:
  stage: enforced
tests:
  warn:
    - { write: src/app.test.ts, content: 'it.skip("adds", () => {});' }
  pass:
    - { write: src/app.test.ts, content: 'it("adds", () => {});' }
    - { write: docs/testing.md, content: "Never commit it.skip(...)" }
