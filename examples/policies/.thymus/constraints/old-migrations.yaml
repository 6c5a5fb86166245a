constraint_id: old-migrations
version: 1
statement: A migration that is in the default branch never changes.
