import type { Table } from "../grammar.ts";

const COMPOSE =
  "+strict -f,--file= -p,--project-name= --profile= --env-file= --project-directory= <subcommand>";
const COMPOSE_CONFIG = "-o,--output= --format= --hash=";
const CONTAINER = `+posix -e,--env= --env-file= -v,--volume= --mount= -p,--publish= -w,--workdir= -u,--user= --name=
  --network= --entrypoint= --platform= -m,--memory= --cpus= --gpus= -l,--label= --restart= --add-host= --cap-add=`;
const DOCKER = "+strict -H,--host= -c,--context= --config= -l,--log-level= <subcommand>";

/** Containers, clusters, clouds and databases. */
export const PLATFORMS: Table = {
  "docker|podman": DOCKER,
  "docker container|image|volume|network|system|buildx|builder|context": "<subcommand>",
  "docker run|create|exec": CONTAINER,
  "podman run|create|exec": CONTAINER,
  "docker cp": "+uploads",
  "kubectl cp": "+uploads",
  "docker build": "-t,--tag= -f,--file=read --build-arg= --target= --platform= --secret=",
  "docker save|export": "-o,--output=write",
  "docker compose": COMPOSE,
  "docker compose config|convert": COMPOSE_CONFIG,
  "docker-compose config|convert": COMPOSE_CONFIG,
  "docker compose run|exec": CONTAINER,
  "docker-compose run|exec": CONTAINER,
  "docker container exec|run|create": CONTAINER,
  "docker-compose": COMPOSE,
  "kubectl|oc": `-n,--namespace= --context= --cluster= --kubeconfig= --user= --as= -s,--server= -o,--output=
    -l,--selector= -c,--container= --dry-run=? --from-literal= --from-env-file=read --request-timeout= --token= -v=
    -A,--all-namespaces <subcommand>`,
  "kubectl apply|create|delete|replace|diff": "-f,--filename=read -k,--kustomize=",
  "kubectl exec": "-i -t --stdin --tty",
  "kubectl config|rollout": "<subcommand>",
  helm: "-n,--namespace= --kube-context= --kubeconfig= -f,--values=read --set= --version= <subcommand>",
  "terraform|tofu": "+words -chdir=cwd -var= -var-file= -target= -out=write <subcommand>",
  "terraform state|workspace": "<subcommand>",
  aws: "--profile= --region= --output= --query= --endpoint-url= <subcommand>",
  "aws s3": "+uploads --acl= --exclude= --include= --content-type= --sse=? --storage-class=",
  "gcloud storage": "+uploads",
  "gsutil|rclone": "+uploads",
  gcloud: "--project= --account= --region= --zone= --format= --configuration= <subcommand>",
  az: "-g,--resource-group= -n,--name= -o,--output= --subscription= --query= <subcommand>",
  "az storage": "+uploads -f,--file,--source=read",
  systemctl: "-t,--type= -H,--host= <subcommand>",
  psql: "-c,--command= -f,--file=read -d,--dbname= -h,--host= -p,--port= -U,--username= -o,--output=write -v=",
  "mysql|mariadb": "-e,--execute= -h,--host= -u,--user= -P,--port= -D,--database= -p,--password=?",
  pg_dump: "-f,--file=write -d,--dbname= -h,--host= -p,--port= -U,--username= -F,--format= -t,--table=",
  "redis-cli|valkey-cli":
    "+posix -h= -p= -a= -n= -u= -s= --user= --pass= --cacert= --cert= --key= --pattern=",
  sqlite3: "+words -cmd= -nullvalue= -newline= -init=read -separator=",
  prisma: "--schema= --name= <subcommand>",
  "prisma migrate|db": "<subcommand>",
};
