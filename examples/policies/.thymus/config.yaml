format: 1
roles:
  maintainers: [maintainer]
  security: [security-owner]
programs:
  # An in-house wrapper: "with-env git push" is read as "git push".
  with-env: { wrapper: true }
