# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: containers
version: 1
statement: Never delete container volumes, or everyone's containers, unless a person agrees.
