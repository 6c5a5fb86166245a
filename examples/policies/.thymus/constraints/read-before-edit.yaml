constraint_id: read-before-edit
version: 1
statement: Read a file before you change it.
