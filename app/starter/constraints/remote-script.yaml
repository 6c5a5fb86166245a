constraint_id: remote-script
version: 1
statement: Never run downloaded text as a program.
