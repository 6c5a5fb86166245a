constraint_id: check-in-full
version: 1
statement: The output of npm run check is read in full.
