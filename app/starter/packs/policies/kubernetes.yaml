# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: kubernetes
version: 1.0.0
description: Asks before a cluster's resources are deleted, drained or scaled to zero.
constraint_id: kubernetes@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: delete
    match: { run: "{kubectl,oc,k,microk8s kubectl,k3s kubectl,minikube kubectl} delete" }
    except:
      - &unreal { flags: [--help, -h, --dry-run] }
      # Clusters on this machine, by the names that their tools give them.
      - &local
        options: { --context: &names ["kind-*", "k3d-*", minikube, docker-desktop, orbstack, colima] }
      # A controller brings a pod back, and a job is run again.
      - run: "{kubectl,oc,k} delete {po,pod,pods,job,jobs,rs,replicaset,replicasets,event,events}{,/*}"
        without_flags: [--all, -A, --all-namespaces]
    decision: ask
    message: &gone The cluster will not bring this back. Check the context and namespace, and see what would go with --dry-run=server.
  - id: delete-with-pods
    match:
      run: "{kubectl,oc,k} delete"
      args:
        - "po*,*"
        - "job*,*"
        - "{pvc,pv,persistentvolume*,ns,namespace*,sts,statefulset*,deploy*,secret*,svc,service*}/*"
    except: [*unreal, *local]
    decision: ask
    message: *gone
  - id: replace
    match:
      - { run: "{kubectl,oc,k} apply", flags: [--prune, --force] }
      - { run: "{kubectl,oc,k} replace", flags: [--force] }
      - { run: "{kubectl,oc,k} patch", options: { -p: "*finalizers*" } }
      - { run: [argocd app sync], flags: [--prune, --replace, --force] }
    except: [*unreal, *local]
    decision: ask
    message: This deletes resources as well as changing them. See which with kubectl diff, or with a dry run.
  - id: nodes
    match:
      - run: ["{kubectl,k,oc adm} drain", kubeadm reset, "talosctl reset", "k3s-{,agent-}uninstall.sh"]
      - { run: "{kubectl,k,oc adm} taint", args: "*:NoExecute" }
    except: [*unreal, *local]
    decision: ask
    message: This evicts every pod from the node, with its local data. To keep only new pods away, use kubectl cordon.
  - id: scale-to-zero
    match: { run: "{kubectl,oc,k} scale", options: { --replicas: "0" } }
    except: [*unreal, *local]
    decision: ask
    message: &outage This takes the workload offline. To start it afresh, use kubectl rollout restart.
  - id: scale-tool
    match: { tool: "*/{kubectl_scale,resources_scale,k8s_scale,scale_deployment}" }
    schema: { properties: { replicas: { not: { const: 0 } }, scale: { not: { const: 0 } } } }
    decision: ask
    message: *outage
  - id: uninstall
    match:
      - run:
          - helm {uninstall,delete,del,un}
          - helmfile {destroy,delete}
          - argocd {app,appset,proj} delete
          - argocd app delete-resource
          - flux {uninstall,delete}
          - "{kapp,skaffold} delete"
          - istioctl uninstall
          - cilium uninstall
          - velero {uninstall,backup delete,delete backup}
          - eksctl delete
          - kops delete
          - clusterctl delete
    except: [*unreal, { options: { --kube-context: *names } }, { run: kops, without_flags: [--yes, -y] }]
    decision: ask
    message: This removes a whole release, application or cluster, often with its volumes. To go back a version, roll back.
  - id: tools
    match:
      - tool:
          - "*/{helm_uninstall,uninstall_helm_chart}"
          - "*/*{delete_namespace,namespace_delete,namespaces_delete,drain_node,node_drain,uninstall_release}"
          - "*{kube,Kube,k8s,openshift}*/delete_{resource,deployment,statefulset,service,secret,pvc,node}"
          - "*argo*/delete_application"
      - { tool: "*/{node_management,manage_k8s_resource}", content: '\A(drain|delete)\z' }
    decision: ask
    message: &check The cluster will not bring this back. Check the context and the namespace first.
  - id: delete-tool
    match: { tool: "*/{kubectl_delete,resources_delete,k8s_delete_resource}" }
    # Only a pod or a job passes.
    schema:
      properties:
        resourceType: &pod { enum: [pod, pods, Pod, job, jobs, Job] }
        resource_type: *pod
        kind: *pod
      anyOf: [{ required: [resourceType] }, { required: [resource_type] }, { required: [kind] }]
    decision: ask
    message: *check
rollout:
  stage: enforced
tests:
  stop:
    - kubectl delete namespace shop
    - kubectl --context prod -n shop delete pvc data-db-0
    - kubectl delete -f k8s/
    - kubectl delete pods --all -A
    - kubectl delete pods,pvc -l app=shop
    - kubectl apply --prune -l app=shop -f k8s/
    - kubectl drain node-3 --ignore-daemonsets
    - kubectl scale deployment web --replicas 0
    - { tool: mcp__kubernetes__kubectl_scale, input: { name: web, replicas: 0 } }
    - helm uninstall shop -n shop
    - argocd app delete shop
    - eksctl delete cluster --name prod
    - { tool: mcp__kubernetes__helm_uninstall, input: { name: shop } }
    - { tool: mcp__kubernetes__kubectl_delete, input: { resourceType: namespace, name: jobs } }
  pass:
    - kubectl get namespaces
    - kubectl delete pod web-6d4f9 -n shop
    - kubectl delete namespace shop --dry-run=server
    - kubectl --context kind-dev delete namespace shop
    - kubectl auth can-i delete namespaces
    - kubectl apply -f k8s/
    - kubectl rollout restart deployment/web
    - { tool: mcp__kubernetes__kubectl_scale, input: { name: web, replicas: 3 } }
    - helm uninstall shop --dry-run
    - helm upgrade --install shop ./chart
    - { tool: mcp__kubernetes__kubectl_delete, input: { resourceType: pod, name: web-6d4f9 } }
