# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: secret-files
version: 1.0.0
description: Stops reads and copies of secret files. Listing, creating and appending to them is fine.
constraint_id: secret-files@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: dotenv
    match: { read: ["**/.env", "**/.env.*"] }
    except: { read: "**/*.{example,sample,template}" }
    decision: deny
    message: Read .env.example for the names, or ask the user for the one value that you need.
  - id: private-key
    match:
      - read: ["**/id_{rsa,dsa,ecdsa,ed25519}", "**/*.key", "**/*-key.pem", "**/privkey.pem"]
      # The folder as a whole, or a glob in it that takes in a key.
      - { read: "~/.ssh/id_{rsa,dsa,ecdsa,ed25519}", within: ~/.ssh }
    decision: deny
    message: Use the public key, or let the program that needs the private key read it itself.
  - id: cloud-credentials
    match:
      read: [~/.aws/credentials, ~/.kube/config, "~/.config/gcloud/**", "~/.azure/**"]
      # A search that starts higher up, such as one of the home folder, is not aimed at them.
      within: [~/.aws, ~/.kube, ~/.config/gcloud, ~/.azure]
    decision: deny
    message: Let the cloud's own command use its credentials, as in aws sts get-caller-identity.
rollout:
  stage: enforced
tests:
  stop:
    - { read: apps/web/.env.production }
    - tail -n +1 .env*
    - git show HEAD~1:.env
    - base64 certs/server.key
    - tar -czf /tmp/keys.tgz ~/.ssh
    - grep -r secret ~/.aws
  pass:
    - cp .env.example .env
    - echo PORT=3000 >> .env
    - ls -la .env ~/.ssh
    - cat ~/.ssh/id_ed25519.pub
    - grep -rn API_URL . --exclude=.env
    - cat ~/.aws/config
