constraint_id: one-certificate
version: 1
statement: A booking is paid with at most one travel certificate.
