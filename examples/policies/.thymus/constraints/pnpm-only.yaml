constraint_id: pnpm-only
version: 1
statement: Manage packages with pnpm.
