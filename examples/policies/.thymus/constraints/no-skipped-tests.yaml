constraint_id: no-skipped-tests
version: 1
statement: Never get a suite to pass by switching tests off.
