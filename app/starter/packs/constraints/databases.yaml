# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: databases
version: 1
statement: Never destroy a database or its contents wholesale unless a person agrees.
