import { expect, test } from "vitest";
import { planWiring } from "../../app/agents/settings.ts";
import { whySwitchedOff } from "../../app/machine/hook-switches.ts";
import { loadUserSettings } from "../../app/machine/settings-files.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const CLAUDE = "../system/etc/claude-code/managed-settings.json";
const CODEX = "../home/.codex/config.toml";
const REQUIRED = "../system/etc/codex/requirements.toml";
const WIRED =
  '"hooks": {"PreToolUse": [{"hooks": [{"command": "$STATE/hook/thymus-hook claude-code before-tool"}]}]}';

function why(agent, files, what = "hooks") {
  const box = useSandbox();
  box.write(files);
  return whySwitchedOff(what, agent, box.repo, box.env)?.message;
}

test.each([
  ["claude-code", CLAUDE, '{"allowManagedHooksOnly": true}'],
  ["claude-code", CLAUDE, '{"strictPluginOnlyCustomization": true}'],
  ["claude-code", CLAUDE, `{"disableAllHooks": true, ${WIRED}}`],
  [
    "claude-code",
    "../system/Library/Application Support/ClaudeCode/managed-settings.d/10.json",
    '{"strictPluginOnlyCustomization": ["hooks"]}',
  ],
  ["codex", CODEX, "\uFEFF[features]\r\nhooks = false # for now\r\n"],
  ["codex", CODEX, "features = { codex_hooks = false }"],
  ["codex", ".codex/config.toml", "features.hooks = false"],
  ["codex", REQUIRED, "[features]\nhooks = false"],
  ["codex", REQUIRED, "allow_managed_hooks_only = true"],
  ["codex", "../system/etc/codex/config.toml", "features.hooks = false"],
  ["gemini-cli", "../system/etc/gemini-cli/system-defaults.json", '{"hooksConfig": {"enabled": false}}'],
  ["copilot", ".github/copilot/settings.json", '{"disableAllHooks": true}'],
  ["gemini-cli", "../system/etc/gemini-cli/settings.json", '{"hooksConfig": {"enabled": false}}'],
  ["gemini-cli", ".gemini/settings.json", '{"hooksConfig": {"disabled": ["thymus-before-tool"]}}'],
])("%s runs no hook with %s: %j", (agent, file, text) => {
  expect(why(agent, { [file]: text })).toContain(`${file.replace("..", "")} turns hooks off`);
});

test.each([
  ["claude-code", { ".claude/settings.json": '{"allowManagedHooksOnly": true}' }],
  ["claude-code", { [CLAUDE]: '{"strictPluginOnlyCustomization": ["skills"]}' }],
  ["claude-code", { [CLAUDE]: `{"allowManagedHooksOnly": true, ${WIRED}}` }],
  ["claude-code", { [CLAUDE]: `{${WIRED}}`, ".claude/settings.json": '{"disableAllHooks": true}' }],
  ["codex", { [CODEX]: "[features]\n# hooks = false\n[other]\nhooks = false" }],
  ["codex", { [CODEX]: "features.hooks = false", [REQUIRED]: "features.hooks = true" }],
  [
    "codex",
    { [CODEX]: "features.hooks = true", "../system/etc/codex/config.toml": "features.hooks = false" },
  ],
])("%s still runs the hook with %j", (agent, files) => {
  expect(why(agent, files)).toBeUndefined();
});

test("Codex runs no hook whose entry a person has turned off", () => {
  const box = useSandbox();
  const file = loadUserSettings("codex", box.env);
  box.write({ [file.path]: planWiring(file, "/state") });
  const whyWith = (entry: string) => {
    box.write({
      [CODEX]: `[hooks.state."${file.path}:${entry}"]\ntrusted_hash = "sha256:0"\nenabled = false`,
    });
    return whySwitchedOff("hooks", "codex", box.repo, box.env)?.message;
  };
  expect(whyWith("pre_tool_use:0:0")).toContain("config.toml turns thymus's hook off");
  expect(whyWith("pre_tool_use:1:0")).toBeUndefined();
});

test("skills can be hidden apart from hooks, and a file that cannot be parsed is named with its line", () => {
  const files = { [CLAUDE]: '{"strictPluginOnlyCustomization": ["skills"]}' };
  expect(why("claude-code", files, "skills")).toContain("hides the delivered skills");
  expect(why("codex", { [CODEX]: "a = 1\n[features" })).toMatch(/config.toml:2 is not valid TOML/);
});
