# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: databases
version: 1.0.0
description: Asks before a database, a table or all of its rows are dropped, overwritten or reset.
constraint_id: databases@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: sql
    match: { sql: [drop, truncate, delete_all, update_all] }
    except: { run: "{sqlite3,duckdb} /tmp/*" }
    decision: ask
    message: This drops data, or changes every row. If only some rows are meant, name them with WHERE.
  - id: drop-database
    match:
      - run:
          - "{dropdb,pg_dropcluster,pg_resetwal}"
          - "{mysqladmin,mariadb-admin} drop"
          - "pgbackrest {restore,stanza-delete}"
          - "wal-g delete"
          - "influx {delete,bucket delete,org delete}"
          - "influxdb3 delete"
          - "neo4j-admin database load"
          - "nodetool {decommission,removenode,assassinate,clearsnapshot}"
          - "rabbitmqctl {reset,force_reset,purge_queue,delete_queue,delete_vhost}"
          - "kafka-delete-records{,.sh}"
          - "rpk topic delete"
          - "sqlite-utils drop-table"
      - { run: "kafka-topics{,.sh}", flags: [--delete] }
      - { run: etcdctl del, flags: [--prefix, --from-key] }
      - { run: consul kv delete, flags: [-recurse, --recurse] }
      - { run: pg_restore, flags: [--clean, -c] }
      - { run: mongorestore, flags: [--drop] }
      - { run: mongoimport, flags: [--drop] }
      - { run: mysqlimport, flags: [--delete, -D] }
      # An index of Elasticsearch or OpenSearch.
      - { run: curl, options: { --request: DELETE }, args: "*:9200/?*" }
      - { run: cypher-shell, args: "(?i)*match{, }(?) {,detach }delete *" }
    except:
      - flags: [--help, "-?", --version, --dryRun, --dry-run]
      - { run: pg_restore, flags: [--list, -l, --file, -f] }
      - { run: curl, args: "*/_{doc,search,pit}*" }
    decision: ask
    message: This deletes or overwrites stored data. Check which server it reaches, and that there is a backup.
  - id: flush
    match:
      - run: "{redis,valkey,keydb}-cli {(?i)flush{all,db},(?i){del,unlink} [*]}"
      - run: [mongosh, mongo]
        options:
          --eval:
            - "*.{dropDatabase,drop}(*"
            - "*.{deleteMany,remove,updateMany}({, }\\{{, }\\}*"
            - "*.deleteMany()*"
            - '*dropDatabase{,",''}:*'
    decision: ask
    message: This empties a whole database or collection, or changes all of it. Name the keys or documents that are meant.
  - id: reset
    match:
      - run:
          - "{prisma migrate,supabase db} reset"
          - "typeorm{,-ts-node-commonjs,-ts-node-esm} schema:drop"
          - "sequelize{,-cli} {db:drop,db:migrate:undo:all,db:seed:undo:all}"
          - "mikro-orm {schema:drop,schema:fresh,migration:fresh}"
          - "{manage.py,django-admin,django} {flush,reset_db,reset_schema,migrate * zero}"
          - "{alembic,flask db} downgrade base"
          - "{artisan,sail artisan} {migrate:fresh,migrate:refresh,migrate:reset,db:wipe}"
          - "{console,symfony console} doctrine:{database:drop,schema:drop}"
          - "ace {migration:fresh,migration:refresh,migration:reset,db:wipe,db:truncate}"
          - "mix ecto.{drop,reset}"
          - "dotnet{ ,-}ef database {drop,update 0}"
          - "liquibase {dropAll,drop-all}"
          - "{diesel database,sqlx database,sqlx db,cargo sqlx database} {reset,drop}"
          - "sea-orm-cli migrate {fresh,refresh,reset}"
          - "dbmate drop"
          # A script is not read, but these names say what it does.
          - "{npm run,pnpm run,yarn run,bun run,make,just} {db{:,-}{reset,drop,wipe},reset{:,-}db}"
          - "atlas schema clean"
          - "wp db {drop,reset,clean}"
          - "drush {sql-drop,sql:drop}"
      - { run: prisma db push, flags: [--force-reset, --accept-data-loss] }
      - { run: "drizzle-kit push*", flags: [--force] }
      - { run: [knex migrate:rollback, mix ecto.rollback], flags: [--all] }
      - { run: "{console,symfony console} doctrine:fixtures:load", without_flags: [--append] }
      - { run: [rails db:migrate, rake db:migrate], args: VERSION=0 }
      - run: [rails, rake]
        args: "db:{drop,reset,purge,truncate_all,schema:load,structure:load,migrate:reset,seed:replant}{,:*}"
      - { run: flyway, args: clean }
      - { run: [mvn, mvnw, gradle, gradlew], args: ["*flyway{:clean,Clean}", "liquibase:dropAll"] }
      - { run: goose, args: reset }
      - run: "goose {down-to,* * down-to} 0"
      - { run: migrate, args: drop }
      - { run: migrate, args: down, flags: [-all] }
    except:
      - flags: [--help, --dry-run, --sql, --pretend, --dump, --dump-sql, --plan]
      - { run: [prisma, rails, rake, python, manage.py, alembic, php, supabase], flags: [-h] }
      - { run: [rails, rake], flags: [-T, --tasks, -D, --describe, -n] }
      # A test database is made to be thrown away.
      - env: { RAILS_ENV: test }
      - env: { MIX_ENV: test }
      - env: { NODE_ENV: test }
      - env: { APP_ENV: [test, testing] }
      - args: RAILS_ENV=test
      - options: { --env: [test, testing] }
    decision: ask
    message: This drops the data of whichever database is configured. To change the schema, add a migration.
  - id: hosted
    match:
      - run:
          - "supabase {projects,branches} delete"
          - "{neon,neonctl} {project,projects,branch,branches,database,databases,db} delete"
          - "{neon,neonctl} {branch,branches} {reset,restore}"
          - "pscale {database,db,branch,backup} delete"
          - "turso {db,group} destroy"
          - "heroku {pg:reset,pg:copy,pg:backups:restore,pg:backups:delete}"
          - "wrangler d1 {delete,time-travel restore}"
          - "atlas {cluster,clusters,project,projects,deployments} delete"
          - "firebase {firestore:delete,firestore:databases:delete,database:remove}"
          - "{fly,flyctl} {mpg,redis} destroy"
          - "upstash redis delete"
      - tool:
          - "*/*{drop,truncate}{_,-}{database,db,schema,table,collection,keyspace}{,s}"
          - "*/*delete{_,-}{database,collection,keyspace}"
          - "*/*{flushall,flushdb,flush_all,flush_db,database_delete,migrate-reset,migrate_reset}"
          - "*{supabase,Supabase,neon,Neon,planetscale}*/{delete_project,delete_branch,reset_branch,reset_from_parent}"
          - "*{elastic,opensearch,pinecone}*/delete{_,-}index"
    except:
      - flags: [--help, -h]
      - tool: "*{postman,Postman,webflow,Webflow,zotero}*/*delete*collection"
    decision: ask
    message: This deletes or resets a database with all that it holds. Check which one it is, and that there is a backup.
  - id: every-document
    match: { tool: "*/*{delete,update}{_,-}many" }
    schema:
      required: [filter]
      properties: { filter: { not: { enum: [{}, "{}", "", null] } } }
    decision: ask
    message: With no filter this changes every document. Give one that names those which are meant.
rollout:
  stage: enforced
tests:
  stop:
    - psql "$DATABASE_URL" -c 'DROP TABLE orders'
    - mysql shop -e 'delete from orders'
    - docker compose exec db psql -U app -c 'TRUNCATE users CASCADE'
    - { tool: mcp__postgres__query, input: { sql: update users set admin = true } }
    - dropdb -h db.internal shop
    - pg_restore --clean -d shop shop.dump
    - redis-cli -h cache.internal flushall
    - mongosh shop --eval 'db.orders.deleteMany({})'
    - npx prisma migrate reset --force
    - npx prisma db push --accept-data-loss
    - bin/rails db:drop db:create
    - python manage.py flush --noinput
    - php artisan migrate:fresh --seed
    - supabase db reset --linked
    - heroku pg:reset DATABASE -a shop
    - { tool: mcp__mongodb__drop-collection, input: { database: shop, collection: orders } }
    - { tool: mcp__mongodb__delete-many, input: { database: shop, collection: orders, filter: {} } }
  pass:
    - psql -c 'DELETE FROM orders WHERE id = 7'
    - psql -c "SELECT * FROM audit WHERE action = 'DROP TABLE'"
    - grep -rn 'DROP TABLE' migrations
    - "sqlite3 :memory: 'create table t (a); drop table t'"
    - dropdb --help
    - pg_restore --list shop.dump
    - redis-cli del session:42
    - "mongosh shop --eval 'db.orders.deleteMany({ status: 0 })'"
    - npx prisma migrate deploy
    - RAILS_ENV=test bin/rails db:reset
    - alembic downgrade base --sql
    - supabase db diff
    - { tool: mcp__mongodb__delete-many, input: { collection: orders, filter: { status: 0 } } }
