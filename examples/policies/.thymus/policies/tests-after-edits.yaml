policy_id: tests-after-edits
version: 1.0.0
constraint_id: tests-after-edits@1
rules:
  - id: before-push
    match: { run: git push }
    except: { flags: [-n, --dry-run] }
    requires:
      match: { run: ["{npm,pnpm} test", "{npm,pnpm} run test"] }
      succeeded: true
      since: { modify: ["src/**", "test/**"] }
    # Some agents report no exit status.
    on_unknown: ask
    decision: deny
    message: Run npm test as a command of its own, with no pipe. Push once it passes.
  - id: before-finish
    event: finish
    # A session that changed no code may finish as it likes.
    match: { modify: ["src/**", "test/**"] }
    requires:
      match: { run: ["{npm,pnpm} test", "{npm,pnpm} run test"] }
      succeeded: true
      since: { modify: ["src/**", "test/**"] }
    decision: deny
    message: The tests have not passed since your last edit. Run npm test, and fix or report what fails.
rollout:
  stage: enforced
tests:
  stop:
    - [{ write: src/app.ts }, git push]
    - [{ write: src/app.ts }, { run: npm test, succeeded: false }, git push]
    - [npm test, sed -i s/a/b/ src/app.ts, git push]
    - [{ write: src/app.ts }, npm test; git push]
    - [{ write: src/app.ts }, npm test || true, git push]
    - [{ write: src/app.ts }, { run: npm test, succeeded: false }, { finish: true }]
  pass:
    - [{ write: src/app.ts }, npm test, git push]
    - [{ write: src/app.ts }, npm test && git push]
    - [npm test, { write: README.md }, git push]
    - [{ write: src/app.ts }, pnpm run test, { finish: true }]
    - [{ read: src/app.ts }, { finish: true }]
