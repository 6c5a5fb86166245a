format: 1
roles:
  maintainers: [maintainer]
  security: [security-owner]
identities:
  maintainer@example: maintainer
