policy_id: house-rules
version: 1.0.0
constraint_id: house-rules@1
# Given to the agent at the start of a session, and again after each compaction.
context: Write commit subjects in the imperative. Add no Co-Authored-By trailer.
rules:
  - id: trailer
    match:
      - { run: git commit, options: { -m: "(?i)*co-authored-by:*" } }
      - { run: git commit, options: { --message: "(?i)*co-authored-by:*" } }
    decision: deny
    message: Leave the Co-Authored-By trailer out of the message.
rollout:
  stage: enforced
tests:
  stop:
    - 'git commit -m "Add search" -m "Co-Authored-By: agent <agent@example.com>"'
  pass:
    - git commit -m "Add search"
