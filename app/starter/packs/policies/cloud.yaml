# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: cloud
version: 1.0.0
description: Asks before cloud resources are deleted or stopped, and before buckets are emptied.
constraint_id: cloud@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: aws
    match:
      run:
        - aws * {delete,terminate,purge,batch-delete,force-delete,admin-delete}-*
        - aws {kms schedule-key-deletion,organizations close-account,organizations leave-organization}
        - aws ec2 {deregister-image,release-address}
        - "{aws-nuke,cloud-nuke aws}"
        - "{eb terminate,eksctl delete}"
    except:
      - &unreal { flags: [--help, -h, --dry-run, --dryrun, --generate-cli-skeleton] }
      - &emulator { options: { --endpoint-url: "*://{localhost,127.0.0.1,localstack}{,[:/.]*}" } }
      - run: aws * * help
      - run: aws * delete-{message,message-batch,item,object,tags,*-tagging,change-set}
      - { run: aws-nuke, without_flags: [--no-dry-run] }
    decision: ask
    message: &check This cannot be undone. Check the account and the resource's name, and that nothing still needs it.
  - id: google
    match:
      - run:
          - gcloud {*,* *,* * *,* * * *} {delete,destroy,purge,bulk-delete}
          - gcloud sql backups restore
          - bq {rm,truncate}
          - cbt {deletetable,deleteinstance,deleteallrows}
          - firebase {firestore:delete,firestore:databases:delete,database:remove}
          - firebase {functions:delete,hosting:sites:delete,hosting:disable}
    except: [*unreal, { run: ["gcloud {help,config,topic}", "gcloud {*,* *,* * *} {list,describe,read}"] }]
    decision: ask
    message: *check
  - id: azure
    match:
      - run: ["az {*,* *,* * *,* * * *} {delete,purge,delete-batch}", azd down]
      - { run: az deployment * create, options: { --mode: "(?i)complete" } }
    except:
      - *unreal
      - flags: [--what-if, -w]
      - run: ["az {find,config,tag}", "az storage {blob,file,message,entity} delete"]
    decision: ask
    message: *check
  - id: storage
    match:
      - run:
          - "{aws s3,gsutil,s3cmd,s5cmd,mc} rb"
          - "{aws s3,gsutil,gcloud storage,s5cmd,s3cmd} {rm,del} *\\**"
          - rclone {purge,delete,sync,cleanup}
          - b2 {delete-bucket,bucket delete}
      - run: ["{aws s3,gsutil,gcloud storage,s3cmd,mc,azcopy,b2,supabase storage} {rm,del,remove}"]
        flags: [--recursive, -r, -R]
      - { run: "aws s3 sync {s3://*,* s3://*}", flags: [--delete] }
      - { run: gsutil rsync, flags: [-d] }
      - { run: gcloud storage rsync, flags: [--delete-unmatched-destination-objects] }
      - { run: s3cmd sync, flags: [--delete-removed] }
      - { run: s5cmd sync, flags: [--delete] }
      - { run: mc mirror, flags: [--remove] }
      - { run: [azcopy sync, az storage blob sync], flags: [--delete-destination] }
    except:
      - *unreal
      - *emulator
      - run: aws s3 * help
      - run: "aws s3 sync s3://* {[!s],s[!3]}*"
      - { run: [gsutil rsync, rclone, s3cmd], flags: [-n] }
    decision: ask
    message: This deletes stored objects in bulk. List what would go with a dry run first.
  - id: platforms
    match:
      run:
        - heroku {apps:destroy,apps:delete,destroy,addons:destroy,addons:remove,spaces:destroy,pipelines:destroy,pg:reset}
        - "{fly,flyctl} {destroy,{apps,app,volumes,volume,vol,v,machine,machines,m,storage} {destroy,delete,rm,remove}}"
        - "{vercel,vc} {remove,rm,{project,projects,domains,dns,env} {rm,remove}}"
        - "{netlify,ntl} sites:delete"
        - wrangler {delete,r2 bucket delete,kv namespace delete,kv:namespace delete,kv bulk delete,kv:bulk delete}
        - wrangler {d1,pages project,queues,vectorize,hyperdrive} delete
        - vault {secrets disable,kv destroy,kv metadata delete}
        - supabase {projects,functions} delete
        - railway {delete,down,{volume,environment,project,service} delete}
        - doctl {*,* *,* * *} {delete,rm}
        - "{hcloud,linode-cli,vultr-cli,civo,openstack} {*,* *} {delete,rebuild}"
        - linode-cli * {cluster,pool,mysql,postgresql}-delete
        - ibmcloud * *-delete
        - "{scw,oci} {* *,* * *} {delete,terminate,bulk-delete}"
    except: [*unreal, { run: ["{doctl auth,hcloud context}", "* {help,* list,* show,* describe,* create}"] }]
    decision: ask
    message: *check
  - id: outage
    match:
      - { run: aws route53 change-resource-record-sets, options: { --change-batch: "*DELETE*" } }
      - run:
          - aws {ec2 stop-instances,rds stop-db-instance,rds stop-db-cluster,kms disable-key}
          - gcloud {compute instances stop,billing projects unlink,services disable}
          - az {vm,vmss,aks,webapp} {stop,deallocate}
          - "{fly,flyctl} scale count 0"
      - { run: aws ecs update-service, options: { --desired-count: "0" } }
      - { run: "heroku {ps:scale,scale}", args: "*=0" }
    except: [*unreal, *emulator, { run: aws * * help }]
    decision: ask
    message: This takes a service offline. Check the account, and that nobody is using it.
  - id: tools
    match:
      tool:
        - "*/*{delete_bucket,bucket_delete,delete-bucket,delete_stack,delete_cluster,cluster_delete,cluster-delete}"
        - "*/*{terminate_instance,terminate_instances,delete_instance,delete_db_instance,delete_resource_group}"
        - "*/*{d1_database_delete,kv_namespace_delete,worker_delete,delete_worker,delete_hosted_zone,delete_dns_zone}"
        - "*/*{droplet-delete,delete_droplet,apps-delete,delete_vm,vm_delete}"
        - "*{aws,AWS,gcp,gcloud,google-cloud,azure,Azure}*/{delete_resource,delete_project,delete_function,delete_table}"
        - "*{vercel,Vercel,netlify,Netlify,heroku,railway,Railway,render,fly}*/{delete,destroy}_{project,site,app,service}"
    decision: ask
    message: *check
rollout:
  stage: enforced
tests:
  stop:
    - aws ec2 terminate-instances --instance-ids i-0abc
    - aws --profile prod rds delete-db-instance --db-instance-identifier shop
    - aws s3 rm s3://shop-assets --recursive
    - aws s3 sync dist s3://shop-assets --delete
    - gcloud projects delete shop
    - gcloud beta sql instances delete shop --quiet
    - gsutil -m rm -r gs://shop-assets
    - az group delete -n shop --yes
    - fly apps destroy shop
    - aws ecs update-service --service web --desired-count 0
    - wrangler r2 bucket delete assets
    - { tool: mcp__aws__call_aws, input: { cli_command: aws s3 rb s3://shop-assets --force } }
    - { tool: mcp__gcloud__run_gcloud_command, input: { args: [projects, delete, shop] } }
    - { tool: mcp__cloudflare__r2_bucket_delete, input: { name: assets } }
  pass:
    - aws ec2 describe-instances
    - aws ec2 terminate-instances --instance-ids i-0abc --dry-run
    - aws rds delete-db-instance help
    - aws sqs delete-message --queue-url "$QUEUE" --receipt-handle abc
    - aws --endpoint-url http://localhost:4566 s3 rb s3://fixtures
    - aws s3 sync dist s3://shop-assets --delete --dryrun
    - aws s3 sync dist s3://shop-assets
    - gcloud help projects delete
    - az group list
    - fly deploy
    - { tool: mcp__aws__call_aws, input: { cli_command: aws s3 ls } }
    - { tool: mcp__cloudflare__r2_buckets_list, input: {} }
