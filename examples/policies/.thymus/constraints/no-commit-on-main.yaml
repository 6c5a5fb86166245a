constraint_id: no-commit-on-main
version: 1
statement: Nothing is committed on the default branch.
