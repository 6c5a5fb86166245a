# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: destructive-git
version: 1
statement: Never discard uncommitted work, stashes, branches or published history.
