format: 1
roles:
  maintainers: [maintainer]
  security: [security-owner]
