# yaml-language-server: $schema=../schemas/constraint.schema.json
constraint_id: secret-files
version: 1
statement: Never read or copy dotenv files, private keys or cloud credentials.
