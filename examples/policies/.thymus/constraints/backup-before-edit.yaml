constraint_id: backup-before-edit
version: 1
statement: Back up the live configuration before changing it.
