policy_id: licence-header
version: 1.0.0
constraint_id: licence-header@1
rules:
  - id: new-files
    match: { write: "**/*.go", exists: false }
    except: { becomes: '\A/\*\nCopyright .*\n+Licensed under the Apache License' }
    decision: deny
    message: Start the file with the licence header. Copy it from a file beside it.
rollout:
  stage: enforced
tests:
  stop:
    - { write: pkg/retry.go, content: "package pkg\n", facts: { exists: false } }
  pass:
    - write: pkg/retry.go
      content: "/*\nCopyright The Authors.\nLicensed under the Apache License\n*/\npackage pkg\n"
      facts: { exists: false }
    - { run: "echo '// end' >> pkg/old.go", facts: { exists: true } }
