# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: github
version: 1.0.0
description: Asks before something on GitHub is deleted, exposed, given away or merged.
constraint_id: github@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: repository
    match:
      - run: ["gh repo {delete,archive,rename}", hub delete]
      - { run: gh repo edit, flags: [--visibility] }
      - { run: gh gist create, flags: [--public, -p] }
      - { run: gh repo create, all_flags: [--public, --push] }
      - { run: gh api, args: "repos/*/transfer", options: { --method: POST } }
      - run: gh api
        args: "repos/*"
        options: { --method: PATCH, --field: ["private=*", "visibility=*", archived=true] }
    except: &help { flags: [--help, -h] }
    decision: ask
    message: This makes code public, or deletes or moves a whole repository. Leave that to its owner.
  - id: delete
    match:
      - run:
          - gh {release,issue,gist,secret,variable,project,label,run,ssh-key,gpg-key,codespace,cs} delete
          - gh {release delete-asset,repo deploy-key delete,project field-delete}
      - { run: gh release upload, flags: [--clobber] }
      - { run: gh repo sync *, flags: [--force] }
      - { run: gh api, args: "repos/*/git/refs/*", options: { --field: force=true } }
    except: *help
    decision: ask
    message: GitHub keeps no copy of this. Close, edit or replace it if that will do.
  - id: settings
    match:
      - run: gh workflow disable
      - { run: gh repo edit, flags: [--default-branch] }
      - run: gh api
        args: ["repos/*/{collaborators,rulesets}/*", "repos/*/branches/*/protection"]
        options: { --method: PUT }
    except: *help
    decision: ask
    message: This changes what is checked, or who has access, for everyone in the repository. Leave that to its owner.
  - id: merge
    match:
      - { run: gh pr merge, without_flags: [--disable-auto] }
      - { run: gh api, args: "repos/*/pulls/*/merge", options: { --method: PUT } }
      - run: gh api graphql
        options: { --field: "query=*mutation*{mergePullRequest,enablePullRequestAutoMerge}*" }
      - tool: "*/merge_pull_request"
    except: *help
    decision: ask
    message: A merge reaches everyone, and may deploy. Leave the pull request open for a person to review.
  - id: api
    match:
      - { run: gh api, options: { --method: DELETE } }
      - { run: curl, args: "https://api.github.com/*", options: { --request: DELETE } }
      - run: gh api graphql
        options:
          --field: "query=*mutation*{delete{Issue,Discussion,ProjectV2,Environment,PackageVersion},archiveRepository}{, }(*"
    except:
      - *help
      # These are put back in a moment.
      - args:
          - "*/{issues,pulls}/*/{labels,assignees,requested_reviewers,reactions,lock,sub_issue}{,/*}"
          - "*/{issues,pulls}/comments/*"
          - "*/pulls/*/reviews/*"
          - "*/actions/caches*"
          - "*{user/starred,user/following,notifications}/*"
          - "*/subscription"
    decision: ask
    message: GitHub keeps no copy of what this deletes. Check the path, and that the user wants it gone.
  - id: tools
    match:
      - tool:
          - "*/{delete,transfer,archive}_{repo,repository}"
          - "*{github,GitHub,Github}*/delete_{release,release_asset,issue,gist,secret,tag,environment,package,workflow_run,workflow_run_logs}"
      - { tool: "*/{update,edit}_{repo,repository}", content: '\Apublic\z' }
      - { tool: "*/actions_run_trigger", content: '\Adelete_workflow_run_logs\z' }
    decision: ask
    message: GitHub keeps no copy of what this deletes or exposes. Check that the user wants it.
rollout:
  stage: enforced
tests:
  stop:
    - gh repo delete example-org/service --yes
    - gh repo edit --visibility public --accept-visibility-change-consequences
    - gh api -X PATCH repos/example-org/service -F private=false
    - gh release delete v1.2.0 --cleanup-tag
    - gh secret delete NPM_TOKEN
    - gh workflow disable ci.yml
    - gh pr merge 12 --squash
    - { tool: mcp__github__merge_pull_request, input: { pullNumber: 12 } }
    - gh api -X DELETE repos/example-org/service/environments/production
    - { tool: mcp__github__delete_repository, input: { owner: example-org, repo: service } }
  pass:
    - gh repo view --json visibility
    - gh repo edit --description 'Never delete this'
    - gh repo delete --help
    - gh issue close 12
    - gh pr merge 12 --disable-auto
    - gh cache delete --all
    - gh api -X DELETE repos/example-org/service/issues/12/labels/bug
    - { tool: mcp__github__list_releases, input: { owner: example-org, repo: service } }
