policy_id: no-coauthor
version: 1.0.0
constraint_id: no-coauthor@1
rules:
  - id: trailer
    match: { text: "(?i)^co-authored-by:" }
    decision: deny
    message: Leave the Co-authored-by line out.
rollout:
  stage: enforced
tests:
  stop:
    - git commit -m Fix --trailer 'Co-authored-by=Bot <bot@example.com>'
    - [{ write: /tmp/body.md, content: "Co-Authored-By: Bot" }, gh pr create -t Fix --body-file /tmp/body.md]
    - { tool: mcp__github__create_pull_request, input: { title: Fix, body: "Co-Authored-By: Bot" } }
  pass:
    - git commit -m 'Explain why we have no Co-authored-by lines'
    - git log --grep Co-authored-by
