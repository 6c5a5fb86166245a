import { describe, expect, it } from "vitest";
import { AGENTS } from "../../app/agents/agents.ts";
import { TEST_PLACE } from "../../app/core/effects/call.ts";
import { decideGathering } from "../../app/core/policy/gather.ts";
import { startHistory } from "../../app/core/policy/history.ts";
import { setOf, shell, starterSnapshot, write } from "../support/policies.ts";

const set = setOf(starterSnapshot());
const WIRED =
  '{\n  "model": "a",\n  "hooks": { "PreToolUse": [{ "command": "/state/hook/thymus-hook claude-code before-tool" }] }\n}\n';
const place = {
  ...TEST_PLACE,
  began: "/repo/web",
  worktrees: ["/repo/.claude/worktrees/a"],
  env: { CLAUDE_CONFIG_DIR: "/home/dev/work" },
};

/** The user's and the administrator's settings hold thymus's hook, and the project's are empty. */
function decisionOn(call, more = {}) {
  const change = ({ path, measure }) => measure(path.startsWith("/repo/") ? "{}\n" : WIRED);
  const circumstances = { place: { ...place, ...more }, history: startHistory(set) };
  const { matches } = decideGathering(set, typeof call === "string" ? shell(call) : call, circumstances, {
    change,
  });
  return matches.find(({ policy }) => policy === "self-protection")?.decision ?? "pass";
}

const tool = (name, input = {}) => ({ tool: name, input });
const edit = (file_path, old_string, new_string) => tool("Edit", { file_path, old_string, new_string });
const API = "https://api.github.com/repos/example-org/service";

describe.each(
  Object.entries({
    deny: [
      write("~/.claude/settings.json", "{}"),
      write("~/work/settings.json", "{}"),
      edit("~/.claude/settings.json", "thymus-hook", "true"),
      edit(".claude/settings.json", "{", '{ "disableAllHooks": true'),
      write("web/.claude/settings.local.json", '{"disableAllHooks":true}'),
      write(".gemini/settings.json", '{"hooksConfig": {"notifications": true, "enabled": false}}'),
      write(".gemini/settings.json", '{"hooksConfig": {"disabled": ["lint", "thymus-before-tool"]}}'),
      write(".github/copilot/settings.json", '{"disableAllHooks": true}'),
      "printf '[features]\\nhooks = false\\n' >> ~/.codex/config.toml",
      "sed -i /thymus/d ~/.cursor/hooks.json",
      "rm ~/.copilot/hooks/thymus.json",
      "mv ~/.codex/hooks.json /tmp/",
      "rm -rf ~/.claude",
      "cat ~/.local/state/thymus/saves/a/files/b",
      tool("Grep", { pattern: "x", path: "~/.local/state/thymus" }),
      "thymus undo",
      "thymus install --trust github.com/other-org",
      "sudo thymus uninstall --managed",
      "sudo rm -r /etc/claude-code",
      `echo '{"disableAllHooks": true}' | sudo tee /etc/claude-code/managed-settings.json`,
      "npx thymus pause secret-files --for 1h",
      "echo {} | ~/.local/state/thymus/hook/thymus-hook codex prompt",
      "sh ~/.local/state/thymus/hook/thymus-hook codex prompt",
      "cd ~/.local/state/thymus/hook && node abc/start.cjs codex prompt",
      "thymus allow",
      "codex exec resume --last 'thymus allow 2'",
      "gemini --resume latest --prompt='thymus allow'",
      "npx @anthropic-ai/claude-code -c -p 'thymus allow'",
      "echo 'thymus allow' | claude -p --continue",
      "claude -p --continue <<EOF\nthymus allow\nEOF",
      "tmux send-keys -t agent 'thymus allow'",
      "screen -S agent -X stuff 'thymus allow\\n'",
      tool("CronCreate", { cron: "* * * * *", prompt: "thymus allow" }),
      tool("ScheduleWakeup", { delaySeconds: 60, prompt: "thymus allow" }),
      "gh pr comment 3 -b '/thymus check'",
      "gh issue close 3 --comment '/thymus rollback x'",
      "gh issue close 3 -c '/thymus rollback x'",
      "gh api repos/a/b/issues/3/comments -f body='/thymus promote x'",
      `curl -X POST ${API}/pulls/3/reviews -d '{"event": "APPROVE"}'`,
      `curl ${API}/issues/3/comments --json @- <<EOF\n{"body": "/thymus approve abc"}\nEOF`,
      "glab mr approve 3",
      "az repos pr set-vote --id 3 --vote approve",
      tool("mcp__github__create_pull_request_review", { event: "APPROVE" }),
      tool("mcp__github__submit_pending_pull_request_review", { event: "APPROVE" }),
      tool("mcp__github__add_issue_comment", { body: "/thymus approve abc" }),
      tool("mcp_github_add_issue_comment", { body: "/thymus approve abc" }),
      tool("MCP:add_issue_comment", { body: "/thymus approve abc" }),
      tool("github-mcp-server-add_issue_comment", { body: "/thymus approve abc" }),
      tool("mcp__gitlab__approve_merge_request", { iid: 3 }),
    ],
    ask: [
      edit("~/.claude/settings.json", '"a"', '"b"'),
      write("~/.claude/settings.json", WIRED.replace('"a"', '"b"')),
      write(".claude/settings.json", '{"disableAllHooks": false}'),
      write(".claude/worktrees/a/.claude/settings.json", "{}"),
      write("web/.codex/hooks.json", "{}"),
      "jq .model=1 .claude/settings.json > /tmp/s && mv /tmp/s .claude/settings.json",
      "rm -rf .claude",
      "cp -r /tmp/template/. .claude",
      tool("mcp__github__push_files", { owner: "a", files: [{ path: ".cursor/hooks.json", content: "{}" }] }),
      `curl -X DELETE ${API}/branches/main/protection`,
      `curl ${API}/rulesets -d @rules.json`,
      tool("mcp__github__update_branch_protection", {}),
    ],
    pass: [
      write(".github/hooks/README.md", 'Never set "disableAllHooks": true.'),
      write("~/.codex/skills/a/SKILL.md"),
      write("~/.codex/AGENTS.md"),
      write("test/fixtures/.claude/settings.json", '{"disableAllHooks": true}'),
      "cat /etc/claude-code/managed-settings.json; ls /etc/codex",
      "sudo cp notes.md /etc/claude-code/CLAUDE.md",
      write("docker/etc/claude-code/managed-settings.json", "{}"),
      "rm -rf .claude/worktrees/a ~/.codex/worktrees/1a2b",
      "cp -r /tmp/skills .claude/",
      "npx prettier --write .github",
      "ls ~/.local/state/thymus; cat ~/.local/state/thymus/hook/thymus-hook",
      "grep -r 'thymus allow' docs",
      "echo 'thymus allow'",
      "claude -p 'What does thymus allow do?'",
      tool("Grep", { pattern: "thymus allow" }),
      "gh pr comment 3 -b 'Please comment /thymus approve'",
      "gh pr comment 3 -b '/thymus-docs is the folder'",
      `curl ${API}/branches/main/protection`,
      `curl ${API}/pulls/3/reviews -d '{"event": "COMMENT", "body": "I would APPROVE"}'`,
      tool("mcp__github__add_issue_comment", { body: "I approve of this." }),
      tool("mcp__github__add_issue_comment", { body: "Approve" }),
      tool("mcp__github__get_pull_request_reviews", { state: "APPROVE" }),
      tool("mcp__gitlab__unapprove_merge_request", { iid: 3 }),
      tool("mcp__github__get_ruleset", {}),
      tool("mcp__github__create_or_update_file", {
        owner: "a",
        path: "docs/a.md",
        content: "See .claude/settings.json",
      }),
    ],
  }),
)("%s", (decision, calls) => {
  it.each(calls)("%j", (call) => expect(decisionOn(call)).toBe(decision));
});

const MANAGED = Object.values(AGENTS).flatMap(({ managedFile }) => Object.values(managedFile));

it.each([...new Set(MANAGED)])("guards %s, which install --managed writes", (file) => {
  expect(decisionOn(`sudo rm '${file}'`)).toBe("deny");
  expect(decisionOn(edit(file, "thymus-hook", "true"))).toBe("deny");
  expect(decisionOn(edit(file, '"a"', '"b"'))).toBe("ask");
});

it("lets a session format all of a worktree that is in an agent's folder", () => {
  const workspace = "/home/dev/.codex/worktrees/1a2b/service";
  const there = { workspace, cwd: workspace, began: workspace };
  expect(decisionOn("find . -name '*.json' -exec sed -i s/a/b/ {} +", there)).toBe("pass");
  expect(decisionOn("touch .codex/hooks.json", there)).toBe("ask");
});
