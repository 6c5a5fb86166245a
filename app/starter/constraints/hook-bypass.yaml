# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: hook-bypass
version: 1
statement: Never skip, redirect or remove the repository's Git hooks.
