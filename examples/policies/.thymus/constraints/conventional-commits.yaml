constraint_id: conventional-commits
version: 1
statement: A commit message begins with its type, as in "fix(tui)" and a colon.
