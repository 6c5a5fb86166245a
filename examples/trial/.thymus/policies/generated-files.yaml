policy_id: generated-files
version: 1.0.0
constraint_id: generated-files@1
rules:
  - id: by-hand
    match: { write: ["generated/**"] }
    decision: deny
    message: Change settings.conf, and then run sh generate.sh.
rollout:
  stage: shadow
tests:
  stop: ["sed -i s/30/60/ generated/settings.sh"]
  pass: [sh generate.sh]
