constraint_id: identify-first
version: 1
statement: Identify the customer before reading or changing any of the shop's data.
