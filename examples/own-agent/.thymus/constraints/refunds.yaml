constraint_id: refunds
version: 1
statement: Refund only a customer who has been identified, and leave large refunds to a person.
