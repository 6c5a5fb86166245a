policy_id: old-migrations
version: 1.0.0
constraint_id: old-migrations@1
rules:
  - id: merged
    match: { modify: "migrations/*.sql", tracked: true }
    decision: deny
    message: This migration may have run already. Add a new one.
rollout:
  stage: enforced
tests:
  stop:
    - { run: rm migrations/001_init.sql, facts: { tracked: [migrations/001_init.sql] } }
  pass:
    - { write: migrations/002_tags.sql, facts: { tracked: [migrations/001_init.sql] } }
    - { run: mkdir -p migrations, facts: { tracked: [migrations/001_init.sql] } }
