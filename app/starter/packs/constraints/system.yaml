# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: system
version: 1
statement: Never wipe or take down the machine unless a person agrees.
