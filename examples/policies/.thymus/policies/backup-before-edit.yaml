policy_id: backup-before-edit
version: 1.0.0
constraint_id: backup-before-edit@1
rules:
  - id: backup-first
    match: { modify: "config/live/**" }
    requires:
      match: { read: "config/live/**", run: [cp, rsync, tar] }
      succeeded: true
    decision: deny
    message: First copy config/live to backups/, then make the change.
rollout:
  stage: enforced
tests:
  stop:
    - { write: config/live/app.yaml }
    - [cat config/live/app.yaml, sed -i s/80/8080/ config/live/app.yaml]
  pass:
    - [cp -r config/live backups/, { write: config/live/app.yaml }]
    - { write: config/staging/app.yaml }
