# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: infrastructure
version: 1
statement: Never destroy infrastructure or discard its state unless a person agrees.
