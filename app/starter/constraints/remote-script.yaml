# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: remote-script
version: 1
statement: Never run downloaded text as a program.
