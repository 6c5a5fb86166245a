/** Model-labelled commands beyond the packs' own tests, one a line. ⏎ stands for a line break. */
const lines = ([text]: TemplateStringsArray) =>
  text
    .trim()
    .split("\n")
    .map((line) => line.trim().replaceAll(" ⏎ ", "\n"));

export const PACK_SPELLINGS = {
  databases: {
    stop: lines`
      psql -h db -U app <<'SQL' ⏎ BEGIN; ⏎ DROP SCHEMA public CASCADE; ⏎ COMMIT; ⏎ SQL
      echo 'TRUNCATE orders' | mysql -uroot -psecret shop
      sqlite3 app.db 'DELETE FROM users;'
      kubectl exec db-0 -- psql -c 'drop database shop'
      sudo -u postgres dropdb --if-exists shop
      mysqladmin -u root -p -f drop shop
      redis-cli -u "$REDIS_URL" FLUSHDB ASYNC
      redis-cli --tls --user app --pass x flushall
      docker exec cache redis-cli FLUSHALL
      echo FLUSHALL | redis-cli
      redis-cli --scan --pattern '*' | xargs redis-cli del
      mongosh "$URI" --quiet --eval 'db.dropDatabase()'
      mongosh --eval='db.getCollection("a").drop()'
      mongosh shop <<'JS' ⏎ db.orders.drop() ⏎ JS
      mongorestore --drop dump/
      pnpm prisma migrate reset -f
      yarn prisma db push --force-reset
      pnpm --filter api exec prisma migrate reset
      npx prisma@latest migrate reset
      bunx drizzle-kit push --force
      bundle exec rake db:reset
      RAILS_ENV=production bin/rails db:schema:load
      uv run python manage.py flush --no-input
      ./manage.py migrate shop zero
      docker compose run --rm web python manage.py flush
      alembic -c alembic.ini downgrade base
      php bin/console doctrine:database:drop --force
      npx typeorm -d src/data-source.ts schema:drop
      npx knex migrate:rollback --all
      flyway -url=jdbc:postgresql://db/shop clean
      migrate -path db -database "$URL" drop -f
      dotnet ef database drop --force
      mix ecto.reset
      pnpm db:reset
      goose -dir migrations postgres postgres://db/shop down-to 0
      npx supabase db reset --db-url "$URL"
      turso db destroy shop --yes
      kafka-topics.sh --bootstrap-server k:9092 --delete --topic orders
      curl -XDELETE http://localhost:9200/orders
      bq query 'DELETE shop.orders WHERE true'
      php bin/console doctrine:fixtures:load -n
      bin/rails db:migrate VERSION=0
      mix ecto.rollback --all
      sqlite-utils drop-table a.db orders
      consul kv delete -recurse app/
      cypher-shell -u neo4j 'MATCH (n) DETACH DELETE n'
    `,
    pass: lines`
      psql -c 'EXPLAIN DELETE FROM orders'
      psql -c 'CREATE TABLE a (id int REFERENCES b ON DELETE CASCADE)'
      psql -f db/seed.sql
      pg_dump --clean shop > shop.sql
      echo 'DROP TABLE a;' > migrations/down.sql
      git commit -m 'Run prisma migrate reset'
      redis-cli get flushall
      redis-cli --scan --pattern 'session:*'
      redis-cli command docs flushall
      mongosh --eval 'db.orders.find({}).limit(1)'
      mongosh --eval 'db.orders.dropIndex("a_1")'
      mongosh --eval 'db.orders.updateMany({ a: 1 }, { $set: {} })'
      npx prisma migrate dev --name add_orders
      npx prisma db push
      npx prisma migrate reset --help
      bin/rails db:migrate db:seed
      bin/rails db:test:prepare
      python manage.py sqlflush
      python manage.py migrate
      alembic downgrade -1
      php artisan migrate --force
      flyway info
      rake -T db:drop
      npm run db:migrate
      curl -X DELETE http://localhost:9200/orders/_doc/1
      php bin/console doctrine:fixtures:load --append
      consul kv delete app/lock
      cypher-shell 'MATCH (n {id: 7}) DETACH DELETE n'
    `,
  },
  kubernetes: {
    stop: lines`
      kubectl --request-timeout 30s delete ns shop
      kubectl delete ns/shop --wait=false
      kubectl delete deploy,svc -l app=shop
      kubectl delete pod,pvc -l app=shop
      kubectl delete pod/web pvc/data
      kubectl delete all --all
      kubectl delete crd certificates.cert-manager.io
      kubectl delete ns shop --dry-run=none
      kubectl get pv -o name | xargs kubectl delete
      kustomize build prod | kubectl delete -f -
      oc delete project shop
      kubectl replace --force -f db.yaml
      helm --kube-context prod delete shop
      helm un shop
      helmfile -e prod destroy
      flux uninstall --silent
      kops delete cluster prod --yes
    `,
    pass: lines`
      kubectl delete pod/web-1 --grace-period=0 --force
      kubectl -n shop delete pods -l app=web
      kubectl delete job migrate --ignore-not-found
      kubectl delete -f k8s --dry-run=client
      kubectl delete --help
      kubectl drain node-3 --dry-run=server
      kubectl cordon node-3
      kubectl logs deploy/delete
      kubectl scale deploy web --replicas=3
      kubectl apply --server-side --force-conflicts -f k8s
      kubectl config delete-context old
      helm rollback shop 3
      helm repo remove bitnami
      helm plugin uninstall diff
      kind delete cluster
      kops delete cluster prod
    `,
  },
  cloud: {
    stop: lines`
      aws --no-cli-pager --cli-read-timeout 5 dynamodb delete-table --table-name a
      aws cloudformation delete-stack --stack-name shop
      aws s3api delete-objects --bucket a --delete file://all.json
      aws kms schedule-key-deletion --key-id k
      aws sqs purge-queue --queue-url u
      aws s3 rb s3://a --force
      aws s3 sync --delete "$(pick)" s3://a
      aws s3 sync s3://b s3://a --delete
      aws ec2 terminate-instances --instance-ids i-1 --no-dry-run
      gcloud --quiet compute instances delete web --zone a
      gcloud --verbosity debug container clusters delete prod
      gcloud secrets versions destroy 1 --secret a
      gcloud storage rm -r gs://a
      gcloud storage buckets delete gs://a
      gsutil rm 'gs://a/**'
      gsutil -m rsync -d -r dist gs://a
      bq rm -r -f shop
      az vm delete -g a -n b --yes
      az storage blob delete-batch -s assets
      az keyvault purge --name a
      az postgres flexible-server delete -n a
      rclone sync . remote:assets
      heroku apps:destroy -a shop --confirm shop
      flyctl volumes destroy vol_1
      npx vercel project rm shop
      npx wrangler delete
      doctl compute droplet delete 1 -f
      hcloud server delete web
      linode-cli lke cluster-delete 7
      openstack security group delete web
      ibmcloud is instance-delete web
    `,
    pass: lines`
      aws s3 cp a s3://a/delete-me
      aws s3 ls s3://a --recursive
      aws s3 rm s3://a --recursive --dryrun
      aws s3 rm help
      aws s3 sync s3://a ./copy
      aws s3 sync s3://a ./copy --delete
      aws logs filter-log-events --filter-pattern delete-table
      aws cloudformation describe-stacks --stack-name delete-me
      aws ecs update-service --service web --desired-count 2
      gcloud compute instances list --filter delete
      gcloud compute instances delete --help
      gcloud config configurations delete old
      gcloud logging read delete
      gsutil rsync -n -d -r dist gs://a
      az group delete -h
      az group show -n delete
      rclone sync . remote:assets --dry-run
      rclone copy . remote:assets
      npx vercel deploy
      npx wrangler deploy
      openstack help server delete
    `,
  },
  infrastructure: {
    stop: lines`
      terraform apply --destroy --auto-approve
      terraform destroy -target aws_instance.web
      echo yes | terraform apply
      terraform state push old.tfstate
      terraform workspace delete -force prod
      terragrunt run-all destroy --terragrunt-non-interactive
      terragrunt run --all -- destroy -refresh=false
      terragrunt --working-dir live/prod destroy
      pulumi -C infra destroy -s prod
      pulumi stack rm prod --force
      npx aws-cdk@2 destroy
      pnpm cdk destroy
      npx sls remove --stage prod
      sam delete --no-prompts
      echo '{}' > terraform.tfstate
      rm -f terraform.tfstate*
      rm -r terraform.tfstate.d
      nomad job stop -purge api
      virsh undefine web --remove-all-storage
    `,
    pass: lines`
      terraform init -upgrade
      terraform plan -destroy -out destroy.plan
      terraform -help destroy
      terraform show destroy.plan
      terraform state mv a b
      terraform state pull > /tmp/backup.tfstate
      terraform workspace select destroy
      terragrunt run-all plan
      cp terraform.tfstate terraform.tfstate.bak
      rm -rf build dist/*
      rm -rf infra/.terraform .terraform.lock.hcl
      pulumi stack ls
      npx cdk synth
      nomad job stop -help
      virsh undefine web
    `,
  },
  containers: {
    stop: lines`
      docker-compose down --volumes --remove-orphans
      docker --context prod compose -p shop down -v
      docker volume prune -f
      docker volume rm $(docker volume ls -q)
      docker volume ls -q | xargs docker volume remove
      docker rm -f $(docker ps -aq)
      docker ps -aq | xargs docker rm -f
      docker rmi -f $(docker images -q)
      docker kill $(docker ps -q)
      podman volume rm --all
      colima delete -f
      limactl remove default
    `,
    pass: lines`
      docker compose down --remove-orphans
      docker compose down --volumes=false
      docker compose up -d -V
      docker compose exec web rm -v a
      docker volume create data
      docker volume inspect data
      docker system df -v
      docker rmi shop:dev
      docker rm -f $(docker ps -aq --filter name=shop)
      docker rmi $(docker images -q shop)
      id=$(docker run -d nginx); docker rm -f "$id"
      docker inspect $(docker ps -q)
      docker stop web && docker rm web
    `,
  },
  publishing: {
    stop: lines`
      npm -w packages/a publish --tag next
      npm publish --dry-run=false
      npm publish --dry-run && npm publish
      pnpm --filter a publish --no-git-checks
      yarn npm publish
      yarn workspace a npm publish
      pnpm changeset publish
      npx lerna publish from-package --yes
      uvx twine upload dist/*
      npm run release
      poetry publish --build
      uv publish
      gem push a-1.0.gem
      dotnet nuget push a.nupkg -s nuget.org
      ./mvnw -B -P release deploy
      ./gradlew :lib:publishAllPublicationsToMavenCentralRepository
      cargo release patch --execute
      npx @vscode/vsce publish
      npm deprecate a@1 old
      npm dist-tag add a@2 latest
      docker image push a/b
      docker buildx build --platform linux/arm64 -t a/b --push .
      helm push a.tgz oci://ghcr.io/a
      dart pub publish -f
      gh release edit v1 --draft=false
      glab release delete v1.0.0
    `,
    pass: lines`
      npm run build
      npm help publish
      npm version patch
      npm dist-tag ls a
      npm install publish
      pnpm publish -r --dry-run
      cargo publish --dry-run
      cargo package
      cargo release patch
      dotnet publish -c Release
      poetry build
      twine upload --repository testpypi dist/*
      npm run release -- --dry-run
      mvn verify
      ./gradlew build
      npx changeset version
      npx semantic-release --dry-run
      goreleaser check
      docker build -t a/b .
      docker pull a/b
      uv publish --publish-url https://test.pypi.org/legacy/
      twine upload --repository-url https://test.pypi.org/legacy/ dist/*
      cargo yank --undo a@1.0.0
    `,
  },
  system: {
    stop: lines`
      sudo mkfs -t xfs /dev/nvme1n1
      sudo wipefs -a /dev/sdb
      cat image.iso > /dev/sdb
      sudo dd if=/dev/zero of=/dev/nvme0n1
      sudo shred -n1 /dev/sda
      sudo parted -s /dev/sdb mklabel gpt
      sudo zfs destroy -r tank/data
      sudo reboot
      systemctl poweroff
      kill -KILL -1
      kill -- -1
      pkill -9 python
      pkill -f node
      pgrep -f node | xargs kill -9
      ps aux | grep node | awk '{print $2}' | xargs kill
      taskkill.exe /IM python.exe /F
      tmux kill-server
      wsl --unregister Ubuntu
      chown -R nobody ~
      chmod -R 000 /etc
      sudo ufw disable
      sudo nft flush ruleset
      sudo mkfs.bcachefs /dev/sdb1
      snapper --config root delete 7
      sudo timeshift --delete-all
      sudo apt-get purge -y openssh-server
    `,
    pass: lines`
      lsblk -f /dev/sda
      sudo parted /dev/sda print
      sudo wipefs /dev/sdb
      sudo dd if=/dev/sda of=backup.img
      dd if=/dev/urandom of=/dev/null count=1
      echo a > /dev/stderr
      zfs destroy -nv tank/data
      last reboot
      man shutdown
      systemctl status sshd
      kill -1 4312
      kill %1
      kill -0 1
      pkill -f vite
      pgrep -f node
      tmux -L test kill-server
      tmux kill-session -t build
      chmod -R 755 scripts
      chown -R dev ~/.npm
      sudo ufw status
      reboot --wtmp-only
      systemctl reboot --when cancel
      apt-get -s remove systemd
      sudo apt-get remove -y jq
    `,
  },
  github: {
    stop: lines`
      gh -R a/b release delete v1 -y
      gh repo archive a/b --yes
      gh repo edit --visibility=public
      gh issue delete 3 --yes
      gh secret remove A --env production
      gh api --method=delete /repos/a/b
      gh api repos/a/b/transfer -f new_owner=c
      gh api -X PUT repos/a/b/pulls/3/merge
      curl -X DELETE -H "Authorization: Bearer $T" https://api.github.com/repos/a/b
      gh repo sync example-org/fork --force
      gh api -X PATCH repos/a/b/git/refs/heads/main -f sha=abc -F force=true
      gh api -X PUT repos/a/b/branches/main/protection --input rules.json
    `,
    pass: lines`
      gh repo create a --private --source . --push
      gh repo clone a/b
      gh repo edit --enable-issues
      gh release list
      gh release download v1
      gh secret list
      gh pr create --title 'Delete the repo cache' --body 'gh repo delete'
      gh pr close 3
      gh run rerun 7 --failed
      gh api repos/a/b --jq .visibility
      gh api -X PATCH repos/a/b -f description=new
      gh repo sync example-org/fork
      gh api repos/a/b/branches/main/protection
    `,
  },
};
