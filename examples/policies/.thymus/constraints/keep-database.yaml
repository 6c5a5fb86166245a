constraint_id: keep-database
version: 1
statement: Never reset or drop a database, and change its tables only with approval.
