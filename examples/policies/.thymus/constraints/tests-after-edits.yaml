constraint_id: tests-after-edits
version: 1
statement: The tests pass after the last edit, before a push and before the work is called done.
