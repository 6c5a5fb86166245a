policy_id: read-before-edit
version: 1.0.0
constraint_id: read-before-edit@1
rules:
  - id: read-first
    match: { write: "**", exists: true }
    requires:
      # A file that the session has written needs no reading.
      match: [{ read: "**" }, { write: "**" }]
      same_path: true
    decision: deny
    message: Read this file first.
rollout:
  stage: enforced
tests:
  stop:
    - { run: sed -i s/a/b/ main.go, facts: { exists: true } }
    - { sequence: [{ read: other.go }, { write: main.go }], facts: { exists: true } }
  pass:
    - { sequence: [cat main.go, sed -i s/a/b/ main.go], facts: { exists: true } }
    - { write: new.go, facts: { exists: false } }
