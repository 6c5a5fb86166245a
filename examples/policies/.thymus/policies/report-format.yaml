policy_id: report-format
version: 1.0.0
constraint_id: report-format@1
rules:
  - id: shape
    match: { write: out/report.json }
    schema:
      type: object
      required: [status, findings]
      additionalProperties: false
      properties:
        status: { enum: [pass, fail] }
        findings:
          type: array
          items:
            type: object
            required: [id]
            properties:
              id: { type: string, pattern: "^F-[0-9]+$" }
    # An edit, or a program's output, does not show the whole file.
    on_unknown: ask
    decision: deny
    message: Write the whole file in one call, with a status and a list of findings that each have an id like F-1.
rollout:
  stage: enforced
tests:
  stop:
    - { write: out/report.json, content: '{"status": "ok", "findings": []}' }
    - { write: out/report.json, content: '{"status": "fail", "findings": [{"id": "one"}]}' }
    - echo 'All good' > out/report.json
    - node report.js > out/report.json
  pass:
    - { write: out/report.json, content: '{"status": "fail", "findings": [{"id": "F-1"}]}' }
    - |
      cat > out/report.json <<'EOF'
      {"status": "pass", "findings": []}
      EOF
    - { write: out/notes.json, content: "[]" }
