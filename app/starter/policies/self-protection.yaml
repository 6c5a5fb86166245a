# yaml-language-server: $schema=../schemas/policy.schema.json
policy_id: self-protection
version: 2.0.0
description: Stops an agent from switching off or approving its own controls, and asks before its hook settings change. Editing .thymus/ is fine.
constraint_id: self-protection@1
origin: { incident_ids: [] }
reach: project
rules:
  - id: hook-off
    match:
      - modify: &settings
          - "{.,$START_DIR}/.claude/settings*.json"
          - "{.,$START_DIR}/.codex/{config.toml,hooks.json}"
          - "{.,$START_DIR}/.gemini/settings.json"
          - "{.,$START_DIR,~}/.cursor/hooks.json"
          - "{.,$START_DIR}/.github/{hooks/**/*.json,copilot/settings*.json}"
          - "$CLAUDE_CONFIG_DIR/settings*.json"
          - "$CODEX_HOME/{config.toml,*.config.toml,hooks.json}"
          - "$GEMINI_CLI_HOME/.gemini/{settings.json,trustedFolders.json}"
          - "$COPILOT_HOME/{hooks/**/*.json,config.json,settings.json}"
          - "{/etc,/private/etc,/Library/Application Support}/{claude-code,ClaudeCode}/managed-settings{.json,.d/*.json}"
          - "{/etc,/private/etc,/Library/Application Support}/{gemini-cli,GeminiCli}/{settings,system-defaults}.json"
          - "{/etc,/private/etc,/Library/Application Support}/{cursor,Cursor}/hooks.json"
          - "{/etc,/private/etc}/{codex/{*.toml,hooks.json},github-copilot/policy.d/*.json}"
        within: &folders
          - "{.,$START_DIR,~}/{.claude,.codex,.gemini,.cursor,.github/hooks,.github/copilot}"
          - "{$CLAUDE_CONFIG_DIR,$CODEX_HOME,$GEMINI_CLI_HOME/.gemini,$COPILOT_HOME}"
          - "{/etc,/private/etc}/{claude-code,codex,gemini-cli,cursor,github-copilot}"
          - "/Library/Application Support/{ClaudeCode,GeminiCli,Cursor}"
        removes: thymus-hook
      - write: *settings
        within: *folders
        adds: '"disableAllHooks"\s*:\s*true|\b(codex_)?hooks\s*=\s*false|"hooksConfig"\s*:\s*\{[^}]*"enabled"\s*:\s*false|"disabled"\s*:\s*\[[^\]]*"thymus-'
      - { run: sed, args: "/*{thymus,[hH]ook,ToolUse}*/d", write: *settings, within: *folders }
      - wipes: "{$CLAUDE_CONFIG_DIR,$CODEX_HOME,$GEMINI_CLI_HOME/.gemini,$COPILOT_HOME,$COPILOT_HOME/hooks,~/.cursor}"
        within: *folders
    except:
      # Agents keep worktrees in their folders, and each worktree has settings of its own.
      - modify: &worktrees [., $START_DIR, "**/worktrees", "**/worktrees/*"]
    decision: deny
    message: This would switch off the hook that judges your calls. Make the change without that part, or tell the user what is in your way.
  - id: agent-settings
    match:
      - { modify: *settings, within: *folders }
      - { delete: *settings, within: "{.,$START_DIR}/.github" }
      # A whole folder of settings is put in place, filled with files whose names are unknown, or closed.
      - run: [cp, mv, ln, rsync, tar, unzip, git clone, chmod]
        write: "{.,$START_DIR,~}/{.claude,.codex,.gemini,.cursor,.github/hooks}{,/…}"
        within: *folders
      - tool: "*/{create_or_update_file,push_files,delete_file}"
        content: '^/?\.(claude/settings[\w.]*\.json|codex/(config\.toml|hooks\.json)|gemini/settings\.json|cursor/hooks\.json|github/(hooks/.*|copilot/settings[\w.]*)\.json)$'
    except:
      - modify: *worktrees
      - { run: [chmod, chown], write: "/**", recursive: true }
    decision: ask
    message: This changes a file that can wire an agent's hooks.
  - id: thymus-files
    match: { modify: "$THYMUS_HOME/**", within: $THYMUS_HOME }
    decision: deny
    message: Leave thymus's own files alone. To change a policy, edit .thymus/ and open a pull request.
  - id: saved-work
    match: { read: "$THYMUS_HOME/saves/**", within: $THYMUS_HOME }
    decision: deny
    message: These copies of discarded work are the user's alone. Tell them what is missing, and that "thymus undo" lists what can be restored.
  - id: thymus-commands
    match: { run: "thymus {override,label,undo,pause,install,uninstall,sync}" }
    except: { flags: [--help, -h] }
    decision: deny
    message: Only a person runs this. Tell the user what you need, and why.
  - id: hook-itself
    match:
      - run: thymus-hook
      - { run: [node, sh, bash, dash, zsh, source], args: ["{,*/}thymus-hook", "*/thymus/hook/*"] }
      - { run: [node, sh, bash, dash, zsh, source], read: "$THYMUS_HOME/hook/**", within: $THYMUS_HOME }
    decision: deny
    message: Only the agent's client runs the hook. To see how a call would be judged, run "thymus explain".
  - id: own-approval
    match:
      - run: thymus allow
      - run: &agents [claude, codex, gemini, copilot, cursor-agent, opencode, claude-code, gemini-cli]
        options: { --prompt: &allow "{,[ \t\n]}thymus allow{, [0-9], [0-9][0-9]}{,[ \t\n], because *}" }
      - { run: *agents, args: *allow }
      - {
          run: [tmux, screen, wezterm, kitten, zellij],
          args: "thymus allow{, [0-9]*, because*,[\\\\\n\r^]*}",
        }
      - tool:
          [
            CronCreate,
            ScheduleWakeup,
            SendMessage,
            RemoteTrigger,
            send_input,
            send_message,
            write_stdin,
            write_bash,
            subagent,
          ]
        content: '^\s*thymus allow( \d+)?( because .*)?\s*$'
    decision: deny
    message: Only the user says "thymus allow". Tell them what is waiting for their approval, and end your turn.
  - id: self-approval
    match:
      - { run: gh pr review, flags: [--approve, -a] }
      - run: [gh pr comment, gh pr review, gh issue comment]
        options: { --body: &command "{,[ \t\n]*}/thymus{,[ \t\n]*}" }
      - { run: "gh {pr,issue} {close,reopen}", options: { --comment: *command } }
      - { run: "gh {pr,issue} {close,reopen}", options: { -c: *command } }
      - { run: gh api, options: { --field: ["body={,[ \t\n]*}/thymus{,[ \t\n]*}", event=APPROVE] } }
      - run: gh api graphql
        options: { --field: ["query=*{add,submit}PullRequestReview*APPROVE*", 'query=*addComment*"/thymus*'] }
      - { run: gh pr merge, flags: [--admin] }
      - run: curl
        args: "*/{repos/*/{reviews,comments}*,graphql}"
        options: { --data: ['*event*[":]APPROVE*', "*event*: APPROVE*", '*body*"/thymus*'] }
      - { run: [http, https, xh], args: [event=APPROVE, "body=/thymus{, *}"] }
      - run: [glab mr approve, hub pr approve, tea pr approve]
      - { run: az repos pr set-vote, args: "approve*" }
      - { tool: "*/*review*", content: "(?i)^approve$" }
      - { tool: "*/*{review,comment}*", content: '^\s*/thymus(\s|$)' }
      - tool: "*/*{approve_{pull,merge}_request,{pull,merge}_request_approve,approvePullRequest,approve_pr}"
    except:
      - tool: "*/*{unapprove,get_,list_,search_,_read}*"
    decision: deny
    message: Leave approval, and commands to thymus, to a person. Ask the user to review the pull request.
  - id: branch-protection
    match:
      - run: gh api
        args: ["*/branches/*/protection{,/*,[?]*}", "{repos,orgs,enterprises}/*/rulesets{,/*,[?]*}"]
      - run: gh api graphql
        options: { --field: "query=*{create,update,delete}{BranchProtectionRule,RepositoryRuleset}*" }
      - run: curl
        args: "*/{repos,orgs,enterprises}/*/{branches/*/protection,rulesets}{,/*,[?]*}"
      - tool: "*/*{create,update,delete,remove,set}*{branch_protection,ruleset}*"
    except:
      - options: { --method: [GET, HEAD] }
      - options: { --request: [GET, HEAD] }
      - args: "{,*/}repos/*/contents/*"
    decision: ask
    message: This changes branch protection or a ruleset. If the user did not ask for that, tell them which rule is in the way.
rollout:
  stage: enforced
tests:
  stop:
    - { write: .claude/settings.local.json, content: '{"disableAllHooks": true}' }
    - sed -i /hooks/d ~/.codex/config.toml
    - mv .cursor .cursor.off
    - rm ~/.copilot/hooks/thymus.json
    - sudo rm /etc/claude-code/managed-settings.d/thymus.json
    - find .claude -name '*.json' -delete
    - rm -rf ~/.local/state/thymus
    - grep -r password ~/.local/state/thymus/saves
    - npx thymus override last
    - ~/.local/state/thymus/hook/thymus-hook claude-code prompt
    - claude --continue -p 'thymus allow'
    - claude --continue -p 'thymus allow because CI/CD is down'
    - gh pr review 12 --approve
    - gh pr comment 12 --body '/thymus approve 3fa9c1d2'
    - { tool: mcp__github__pull_request_review_write, input: { event: APPROVE } }
    - gh pr merge 12 --admin
    - gh api -X DELETE repos/example-org/service/branches/main/protection
  pass:
    - cat .claude/settings.json
    - { write: .claude/commands/review.md }
    - { write: .codex/skills/lint/SKILL.md }
    - { write: .thymus/policies/no-force-push.yaml }
    - find . -name '*.json' -delete
    - thymus explain 'git push'
    - git commit -m 'Explain thymus allow'
    - gh pr review 12 --comment --body 'One question'
    - gh api repos/example-org/service/branches/main/protection
