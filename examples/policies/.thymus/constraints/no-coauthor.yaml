constraint_id: no-coauthor
version: 1
statement: Commits and pull requests have no Co-authored-by line.
