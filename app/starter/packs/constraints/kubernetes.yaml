# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: kubernetes
version: 1
statement: Never delete from a cluster what it would not bring back, unless a person agrees.
