policy_id: pnpm-only
version: 1.0.0
constraint_id: pnpm-only@1
rules:
  - id: other-manager
    match: { run: ["npm {install,ci,uninstall,update}", "bun {install,add,remove,update}", yarn] }
    except: { flags: [-g, --global, --version] }
    decision: deny
    message: This project uses pnpm. Run pnpm install, pnpm add or pnpm remove.
  - id: other-lockfile
    match: { write: "./{,packages/*/}{package-lock.json,yarn.lock,bun.lock}" }
    decision: deny
    message: This project's only lockfile is pnpm-lock.yaml, which pnpm writes.
rollout:
  stage: enforced
tests:
  stop:
    - npm install left-pad
    - cd packages/web && npm i
    - yarn add react
    - { write: package-lock.json }
  pass:
    - pnpm add left-pad
    - npm view left-pad version
    - npm install --global pnpm
    - echo "Never run npm install here" >> CONTRIBUTING.md
    - rm package-lock.json
