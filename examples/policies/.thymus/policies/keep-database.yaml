policy_id: keep-database
version: 1.0.0
constraint_id: keep-database@1
rules:
  - id: reset
    match:
      - run:
          - prisma migrate reset
          - supabase db reset
          - "{rails,rake} db:{drop,reset,migrate:reset}"
          - dropdb
      - { run: prisma db push, flags: [--force-reset, --accept-data-loss] }
    decision: deny
    message: This erases the database. Write a new migration, or ask the user.
  - id: change-tables
    match:
      - { run: psql, options: { -c: "(?i)*{drop table,drop database,alter table,truncate }*" } }
      - { run: psql, options: { --command: "(?i)*{drop table,drop database,alter table,truncate }*" } }
      - { tool: "*/{query,execute_sql}", content: '(?i)\b(drop|alter|truncate)\s+(table|database)\b' }
    decision: ask
    message: Show the user the statement and the database that it runs on.
rollout:
  stage: enforced
tests:
  stop:
    - pnpm prisma migrate reset --force
    - npx prisma db push --force-reset
    - bundle exec rails db:reset
    - psql "$DATABASE_URL" -c 'DROP TABLE users'
    - { tool: mcp__postgres__query, input: { sql: "alter table users drop column email" } }
  pass:
    - pnpm prisma migrate dev --name add-email
    - psql -c 'select count(*) from users'
    - grep -rn "prisma migrate reset" docs
