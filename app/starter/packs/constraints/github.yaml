# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: github
version: 1
statement: Never delete, expose, merge or give away what is kept on GitHub unless a person agrees.
