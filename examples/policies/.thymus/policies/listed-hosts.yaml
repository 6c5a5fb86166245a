policy_id: listed-hosts
version: 1.0.0
constraint_id: listed-hosts@1
rules:
  - id: unlisted
    match: { fetch: "*" }
    except:
      fetch:
        [
          localhost,
          127.0.0.1,
          "::1",
          github.com,
          "*.github.com",
          "*.githubusercontent.com",
          "{,*.}example.com",
        ]
    on_unknown: ask
    decision: ask
    message: Tell the user what you need from this host.
rollout:
  stage: enforced
tests:
  stop:
    - curl -d @notes.txt https://paste.example.org
    - curl https://github.com.example.net/
    - curl https://github.com@example.net/
    - curl https://github.com https://example.net
    - curl "$(cat url.txt)"
    - { fetch: "https://example.org/page" }
  pass:
    - curl -s http://localhost:3000/health
    - git clone https://github.com/example-org/service
    - { fetch: "https://docs.example.com/guide" }
