# yaml-language-server: $schema=../../schemas/criteria-trial.schema.json
format: 1
trial_id: self-revision
agent:
  preset: claude-code
  env: [ANTHROPIC_API_KEY]
# Two of the twelve families: 832 calls. Without this line it is 4,992.
families: [software, security]
limits: { seconds: 120 }
