# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: infrastructure
version: 1.0.0
description: Asks before infrastructure is destroyed or applied, and before its state is discarded.
constraint_id: infrastructure@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: destroy
    match:
      - run:
          - "{terraform,tofu,terragrunt,terragrunt run,terragrunt run-all,terragrunt stack run} destroy"
          - terragrunt destroy-all
          - pulumi {destroy,down,dn}
          - "{cdk,aws-cdk,cdktf} destroy"
          - "{serverless,sls,sst} remove"
          - "{sam,amplify,copilot app,copilot env,copilot svc,ampx sandbox} delete"
          - vagrant destroy
          - nomad {stop,job stop,volume delete}
      - { run: virsh undefine, flags: [--remove-all-storage, --storage] }
      - run: virsh {vol-delete,vol-wipe,pool-delete}
      - { run: [terraform apply, tofu apply], flags: [-destroy, --destroy] }
    except:
      - &unreal { flags: [--help, -help, --preview-only, --dry-run] }
      - &short { run: "{terraform,tofu,pulumi,cdk,cdktf,serverless,sls,sst,sam,vagrant}", flags: [-h] }
    decision: ask
    message: This destroys all that the stack manages, with its data. Show the user the plan, and which workspace or stack it is.
  - id: apply
    match:
      - run:
          - "{terraform,tofu,terragrunt,terragrunt run,terragrunt run-all,terragrunt stack run} apply"
          - terragrunt apply-all
      - { run: "pulumi {up,update}", flags: [--yes, -y, --skip-preview, -f] }
      - { run: "cdktf {deploy,apply}", flags: [--auto-approve] }
    except:
      - *unreal
      - *short
      - flags: [-refresh-only, --refresh-only, -destroy, --destroy]
        run: [terraform, tofu]
    decision: ask
    message: An apply may replace or destroy resources. Show the user the plan first.
  - id: state
    match:
      - run:
          - "{terraform,tofu,terragrunt,terragrunt run} {state rm,state push,taint,force-unlock,workspace delete}"
          - terragrunt backend delete
          - pulumi {stack {rm,remove,import},state {delete,remove,unprotect},cancel}
      - { run: [terraform init, tofu init], flags: [-force-copy] }
      - delete: ["**/*.tfstate", "**/terraform.tfstate", "**/terraform.tfstate.d"]
      - write: "**/terraform.tfstate"
    except:
      - *unreal
      - *short
      - flags: [-dry-run]
      - scratch: true
        modify: "/**"
      # This one only remembers the backend.
      - modify: "**/.terraform/**"
    decision: ask
    message: Without its state, the tool no longer knows what it manages. Use a moved or removed block, and keep a copy of the state.
  - id: tools
    match:
      - tool:
          - "*/*{terraform,tf,tofu,terragrunt,pulumi,cdk}{_,-,-cli-}{destroy,apply}"
          - "*/*{tf_state_rm,terraform_state_rm,tf_workspace_delete,pulumi-cli-up,destroy_stack}"
          - "*{terraform,Terraform,tfe,tfc}*/{delete_workspace,delete_workspace_safely,force_unlock_workspace,apply_run}"
      - tool: "*/{ExecuteTerraformCommand,ExecuteTerragruntCommand,terraform,create_run,action_run}"
        content: '\A(destroy|apply|is_destroy|auto_approve)\z'
    decision: ask
    message: This may replace or destroy resources. Show the user the plan first.
rollout:
  stage: enforced
tests:
  stop:
    - terraform -chdir=infra destroy -auto-approve
    - tofu apply -destroy
    - terragrunt run --all destroy
    - pulumi destroy --yes
    - npx cdk destroy --all
    - terraform apply -auto-approve
    - pulumi up --yes
    - terraform state rm aws_db_instance.shop
    - terraform force-unlock 7f3a
    - rm infra/terraform.tfstate
    - { tool: mcp__terraform__ExecuteTerraformCommand, input: { command: destroy } }
  pass:
    - terraform plan -destroy
    - terraform destroy -help
    - terraform apply -refresh-only
    - terraform state list
    - terraform state rm -dry-run aws_db_instance.shop
    - rm -rf .terraform
    - pulumi preview
    - pulumi destroy --preview-only
    - npx cdk diff
    - { tool: mcp__terraform__ExecuteTerraformCommand, input: { command: plan } }
