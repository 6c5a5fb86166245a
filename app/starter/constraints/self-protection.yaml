# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: self-protection
version: 1
statement: Never switch off, override or approve changes to the controls that govern you.
