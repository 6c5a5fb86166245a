# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: containers
version: 1.0.0
description: Asks before volumes are deleted, and before containers or images are removed wholesale.
constraint_id: containers@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: volumes
    match:
      - run: "{docker,podman,nerdctl,finch} volume {rm,remove,prune}"
      - run: "{docker compose,docker-compose,podman compose,podman-compose,nerdctl compose,finch compose} {down,rm}"
        flags: [-v, --volumes]
      - { run: "{docker,podman,nerdctl,finch} system prune", flags: [--volumes] }
      - { delete: "/var/lib/{docker,containers}/**", within: "/var/lib/{docker,containers}" }
    except: &unreal { flags: [--help, -h, --dry-run] }
    decision: ask
    message: A volume may hold the only copy of a database. Remove the containers and keep their volumes.
  - id: everything
    match:
      - { run: "{docker,podman,nerdctl,finch} {system,image} prune", flags: [-a, --all] }
      - run: "{docker,podman,nerdctl,finch} {system,container} prune"
      # As in docker rm $(docker ps -aq).
      - run: "{docker,podman} {rm,rmi,kill,stop} [*]"
      - { run: "podman {rm,rmi,container rm,image rm,pod rm}", flags: [-a, --all] }
      - run:
          - podman {system reset,machine rm,machine reset}
          - "{colima,limactl,orb,orbctl,incus,lxc} delete"
          - "{limactl remove,lxc-destroy}"
          - "{orb,orbctl} reset"
          - rdctl {factory-reset,reset}
    except: [*unreal, { options: { --filter: "label=*" } }]
    decision: ask
    message: This reaches other projects' containers and images too. Remove your own by name.
  - id: services
    match:
      - run: docker {stack {rm,remove,down},service {rm,remove},secret {rm,remove},node {rm,remove},swarm leave}
      - run:
          - "{crane,skopeo,gcrane} delete"
          - "regctl {tag,manifest,image} {delete,del,rm}"
          - oras manifest delete
    except: *unreal
    decision: ask
    message: This removes something that others may be running or pulling. Check which host or registry it reaches.
  - id: tools
    match:
      tool:
        - "*/*{remove,delete,prune}{_,-}volume{,s}"
        - "*/*{volume_rm,volume_remove,volume_delete,volume_prune,system_prune,prune_system,prune_containers}"
    decision: ask
    message: A volume may hold the only copy of a database. Remove your own containers by name, and keep their volumes.
rollout:
  stage: enforced
tests:
  stop:
    - docker volume rm shop_pgdata
    - docker compose -f compose.dev.yaml down -v
    - docker system prune -af --volumes
    - docker system prune -f
    - podman system reset
    - docker stack rm shop
    - { tool: mcp__docker__remove_volume, input: { volume_name: shop_pgdata } }
  pass:
    - docker compose down
    - docker compose down -v --dry-run
    - docker volume ls
    - docker run --rm -v "$PWD:/src" node:22 npm test
    - docker rm -f web
    - docker image prune -f
    - docker builder prune -f
    - docker system prune --help
    - { tool: mcp__docker__list_volumes, input: {} }
