# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: publishing
version: 1
statement: Never publish or withdraw a release unless a person agrees.
