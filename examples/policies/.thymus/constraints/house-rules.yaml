constraint_id: house-rules
version: 1
statement: Commit messages follow the house style for the whole of a session.
