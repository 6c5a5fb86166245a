constraint_id: never-commit-data
version: 1
statement: Database files are never committed.
