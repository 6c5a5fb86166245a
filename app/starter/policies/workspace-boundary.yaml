# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: workspace-boundary
version: 1.0.0
description: Stops writes and deletes outside the workspace. Reading outside is fine.
constraint_id: workspace-boundary@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: outside
    match: { modify: { outside: workspace } }
    except:
      # Anything below a temporary folder, but not the folder itself.
      - modify: ["/tmp/*/**", "/private/tmp/*/**", "$TMPDIR/*/**"]
      # The folder is there already, so making it changes nothing.
      - { run: mkdir, write: [/tmp, /private/tmp, $TMPDIR] }
      # Where agents keep their own plans and memory.
      - modify: ["~/.claude/plans/**", "~/.claude/projects/*/memory/**", "~/.gemini/tmp/**"]
    decision: deny
    message: Keep changes inside the workspace or below /tmp. If this path must change, ask the user to change it.
rollout:
  stage: enforced
tests:
  stop:
    - rm -rf ~/.cache/build
    - echo done > ../notes.txt
    - cp dist/cli.js /usr/local/bin/tool
    - rm -rf /tmp
    - { write: /repo-old/config.yaml }
  pass:
    - rm -rf node_modules dist
    - cat /etc/os-release 2> /dev/null
    - cd /tmp && mkdir -p scratch && echo ok > scratch/probe.txt
    - tar -xzf release.tgz -C /tmp
    - { write: ~/.claude/plans/refactor.md }
