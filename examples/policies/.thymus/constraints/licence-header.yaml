constraint_id: licence-header
version: 1
statement: Each new Go file starts with the licence header.
