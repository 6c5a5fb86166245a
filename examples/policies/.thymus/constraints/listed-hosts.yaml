constraint_id: listed-hosts
version: 1
statement: Reach only the listed hosts without approval.
