constraint_id: approve-each-push
version: 1
statement: A person approves every push, each time.
