# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: cloud
version: 1
statement: Never delete cloud resources, or stored objects in bulk, unless a person agrees.
