import path from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DENY_LISTS } from "../../app/agents/deny-lists.ts";
import { BadSettings } from "../../app/agents/permission-entries.ts";
import { DEFAULT_CONFIG } from "../../app/core/records/config.ts";
import { policySetFor } from "../../app/core/replay/in-force.ts";
import { judgeTest } from "../../app/core/replay/tests.ts";
import { controlsOf } from "../../app/core/suggestions/drafts.ts";
import { suggestFromDenyLists } from "../../app/core/suggestions/from-deny-lists.ts";
import { loadDenyLists } from "../../app/flows/suggestions/deny-lists.ts";
import { PLANTED } from "../support/planted-secrets.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const CLAUDE = ".claude/settings.json";
const settings = (permissions: object) => JSON.stringify({ permissions }, null, 2);

function load(files: Record<string, string>, inHome: (home: string) => Record<string, string> = () => ({})) {
  const box = useSandbox();
  const personal = Object.entries(inHome(box.home)).map(([name, text]) => [path.join(box.home, name), text]);
  box.write({ ...files, ...Object.fromEntries(personal) });
  return loadDenyLists(box.repo, box.env);
}

function decisions(suggestions, tests: unknown[]) {
  const set = policySetFor(suggestions.flatMap(controlsOf), DEFAULT_CONFIG);
  return tests.map((test) => judgeTest(set, test as string).decision);
}

function expectToJudge(
  files: Record<string, string>,
  cases: { deny?: unknown[]; ask?: unknown[]; pass: unknown[] },
) {
  const { suggestions } = load(files);
  for (const [decision, tests] of Object.entries(cases))
    expect(decisions(suggestions, tests), decision).toEqual(tests.map(() => decision));
  return suggestions;
}

describe("Claude Code's rules", () => {
  const fetchOf = (host: string) => ({ fetch: `https://${host}/` });

  it.each([
    ["Bash(git push *)", ["git push", "git push origin x"], ["git pull", "echo git push"]],
    ["Bash(ls:*)", ["ls -l"], ["lsof"]],
    ["Bash(mkfs*)", ["mkfs.ext4 /dev/sda"], ["make"]],
    ["Bash(terraform destroy*)", ["terraform destroy -auto-approve"], ["terraform plan"]],
    ["Bash(sudo *)", ["sudo ls"], ["ls"]],
    [
      "Read(.env)",
      [{ read: ".env" }, { read: "web/.env" }, "cat .env", { write: ".env" }],
      [{ read: "/srv/.env" }, { read: ".env.example" }],
    ],
    ["Read(./.env)", [{ read: ".env" }], [{ read: "web/.env" }]],
    ["Read(secrets/**)", [{ read: "a/secrets/b" }, "grep -r key secrets"], ["grep -r key ."]],
    ["Read(~/.ssh)", ["cat ~/.ssh/id_rsa"], ["cat ~/.sshrc"]],
    [
      "Edit(/src/**)",
      [{ write: "src/a" }, "rm src/a"],
      [{ write: "vendor/src/a" }, { write: "/src/a" }, { read: "src/a" }],
    ],
    ["Edit(//etc/*.conf)", [{ write: "/etc/a.conf" }], [{ write: "etc/a.conf" }, { write: "/etc/b/a.conf" }]],
    ["Edit(/{a,b}.md)", [{ write: "{a,b}.md" }], [{ write: "a.md" }]],
    [
      "WebFetch(domain:*.example.com)",
      [fetchOf("a.b.example.com")],
      [fetchOf("example.com"), "curl https://a.example.com"],
    ],
    ["WebFetch", [fetchOf("example.com")], ["curl https://example.com"]],
    ["mcp__billing", [{ tool: "mcp__billing__refund" }], [{ tool: "mcp__bill__refund" }]],
    ["mcp__*__*delete*", [{ tool: "mcp__crm__bulk_delete" }], [{ tool: "mcp__crm__list" }, { delete: "a" }]],
  ])("translates %s exactly", (rule, deny, pass) => {
    const [suggestion] = expectToJudge({ [CLAUDE]: settings({ deny: [rule] }) }, { deny, pass });
    expect(suggestion).toMatchObject({ enforceable: true, where: `${CLAUDE}:4` });
    expect(suggestion.differs).toBeUndefined();
  });

  it.each([
    ["Bash(rm -rf *)", ["rm -rf a", "rm a -fr"], ["rm a", "rm -r a"], /any order/],
    ["Bash(git push --force*)", ["git push --force-with-lease"], ["git push"], /any order/],
    ["Bash(curl * --data*)", ["curl x --data y"], ["curl x"], /longer options/],
    ["Bash(curl * -X POST*)", ["curl x -X POST"], ["curl x -X GET"], /any order/],
    ["Bash(gh api --method=DELETE *)", ["gh api --method DELETE x"], ["gh api --method GET x"], /any order/],
    ["Bash(git push * main*)", ["git push origin main"], ["git push origin topic"], /any operand/],
    ["Bash(find * -exec rm*)", ["find . -name a -exec rm {} +"], ["find . -exec ls {} +"], /any order/],
    ["Bash(rm -rf /*)", ["rm -rf /usr"], ["rm -rf dist"], /any order/],
    ["Bash(rm -rf ~*)", ["rm -rf ~"], ["rm -rf dist", "rm -rf ~/app/dist"], /by the path/],
    ["Bash(cat ~/.ssh/*)", ["cat $HOME/.ssh/id_rsa"], ["cat README.md"], /by the path/],
    ["Bash(npm install)", ["npm install"], ["npm install left-pad"], /further options/],
    ["Bash(python3 *)", ["python a.py"], ["pytest"], /every spelling/],
    ["Bash(curl *| sh)", ["curl x | sh"], ["curl x | jq ."], /pipeline/],
    ["Bash(*~/.netrc*)", ["cat ~/.netrc"], ["echo ~/.netrc"], /only names it/],
    ["Write(dist/**)", [{ write: "dist/a" }], [{ write: "src/a" }], /never consults/],
  ])("translates %s, and says what differs", (rule, deny, pass, differs) => {
    const [suggestion] = expectToJudge({ [CLAUDE]: settings({ deny: [rule] }) }, { deny, pass });
    expect(suggestion.differs).toMatch(differs);
  });

  it.each([
    ...[
      "Bash(* --version)",
      "Bash(git -C:*)",
      "Bash(git switch -C *)",
      "Bash(git checkout -- *)",
      "Bash(wget --post-*)",
      "Bash(echo * > /etc/*)",
      "Bash(cat:*.env)",
    ],
    ...[
      "Bash(a * b * c)",
      "Bash(run_in_background:true)",
      "Agent(Explore)",
      "WebFetch(https://*)",
      "Read(!a)",
      "*",
    ],
  ])("drafts nothing wider in place of %s", (rule) => {
    expect(load({ [CLAUDE]: settings({ deny: [rule] }) }).suggestions).toEqual([
      expect.objectContaining({
        enforceable: false,
        sentence: `deny: ${rule}`,
        differs: expect.stringMatching(/\.$/),
      }),
    ]);
  });

  it("spares what the file allows and the rule's text does not match, but lets no allow beat a deny", () => {
    const permissions = {
      deny: ["Bash(pnpm run *)", "Bash(aws *)"],
      ask: ["Bash(git push *)"],
      allow: ["Bash(pnpm lint *)", "Bash(aws s3 ls)", "Bash(git *)"],
    };
    const [first] = expectToJudge(
      { [CLAUDE]: settings(permissions) },
      { deny: ["pnpm run dev", "aws s3 ls"], ask: ["git push"], pass: ["pnpm lint --fix"] },
    );
    expect(first.differs).toContain("It spares `pnpm lint`");
  });
});

describe("other agents' rules", () => {
  it("reads Codex's alternatives, reasons and examples, and takes no decision for an allow", () => {
    const rules = `# prefix_rule(pattern=["ls"], decision="forbidden")
      prefix_rule(pattern=["make"], justification="prefix_rule(")
      prefix_rule(
        pattern = ["git", "stash", ['drop', "clear",]],  # both (
        decision = "forbidden",
        justification = "Keep \\"stashes\\".",
        not_match = [["git", "stash", "list"]],
      )
      prefix_rule(["gh", "pr", "merge"], "prompt")
      prefix_rule(pattern=["rm"] + FLAGS, decision="forbidden")
      prefix_rule(pattern=["git push -f"], decision="forbidden")`;
    const suggestions = expectToJudge(
      { ".codex/rules/team.rules": rules },
      { deny: ["git stash drop", "git stash clear"], ask: ["gh pr merge 1"], pass: ["ls", "make", "rm a"] },
    );
    expect(suggestions).toMatchObject([
      {
        where: ".codex/rules/team.rules:3",
        sentence: 'Do not run `git stash drop` or `git stash clear`. Keep "stashes".',
        draft: { pass: expect.arrayContaining(["git stash list"]) },
      },
      { sentence: "Ask before you run `gh pr merge`." },
      { enforceable: false, differs: expect.stringContaining("computed") },
      { enforceable: false, differs: expect.stringContaining("matches nothing") },
    ]);
  });

  it("follows Gemini CLI's priorities, and reads the tools that it excludes", () => {
    const rule = (fields: string, decision: string, priority: number) =>
      `[[rule]]\n${fields}\ndecision = "${decision}"\npriority = ${priority}\n`;
    const policies = [
      rule('commandPrefix = ["git ", "npm publish"]', "ask_user", 10),
      rule('commandPrefix = "git status"', "allow", 20),
      rule('commandPrefix = "git push"', "allow", 5),
      rule('mcpName = "billing"', "deny", 1),
      rule('commandRegex = "rm|dd"', "deny", 1),
    ];
    const suggestions = expectToJudge(
      {
        ".gemini/policies/a.toml": policies.join(""),
        ".gemini/settings.json": JSON.stringify({
          tools: { exclude: ["run_shell_command(dd)", "google_web_search"] },
        }),
      },
      {
        deny: [{ tool: "mcp__billing__refund" }, "dd if=a", { tool: "WebSearch" }],
        ask: ["git push", "npm publish"],
        pass: ["git status -s", "rm a"],
      },
    );
    expect(suggestions[2]).toMatchObject({ where: ".gemini/policies/a.toml:17", enforceable: false });
  });

  it("reads Cursor's tokens", () => {
    const deny = ["Shell(rm)", "Shell(git:push*)", "Read(.env*)", "Write(**/*.key)", "Mcp(billing:*)"];
    expectToJudge(
      { ".cursor/cli.json": settings({ deny }) },
      {
        deny: [
          "rm -r a",
          "git push x",
          { read: ".env.local" },
          { write: "a/b.key" },
          { tool: "mcp__billing__pay" },
        ],
        pass: ["rmdir a", "git pull", { read: "a/b.key" }],
      },
    );
  });

  it("lets OpenCode's last rule win, and its star cross folders", () => {
    const permission = {
      bash: { "*": "ask", "docker rm *": "deny", "docker *": "allow", "git *": "ask", "git log *": "allow" },
      read: { "*.env.*": "deny", "*.env.example": "allow" },
      edit: { "*": "deny", "src/*": "allow", "src/generated/*": "deny" },
    };
    const [overruled] = expectToJudge(
      { "opencode.jsonc": `// Ours\n${JSON.stringify({ permission })}` },
      {
        deny: [{ read: "web/.env.local" }, { write: "src/generated/a/b" }],
        ask: ["git push"],
        pass: ["ls", "docker rm a", "git log -1", { read: ".env.example" }, { write: "src/a" }],
      },
    );
    expect(overruled).toMatchObject({ enforceable: false, differs: expect.stringContaining("overrules") });
  });
});

describe("the files", () => {
  it("lists a shared rule once, and a person's own without their name", () => {
    const { suggestions } = load(
      { [CLAUDE]: settings({ deny: ["Bash(rm:*)"] }), ".cursor/cli.json": settings({ deny: ["Shell(rm)"] }) },
      (home) => ({
        [CLAUDE]: settings({
          deny: ["Bash(rm *)", `Edit(/${home}/notes/**)`, "Edit(/hooks/**)", `Bash(cat ${home}/a)`],
        }),
      }),
    );
    expect(suggestions).toMatchObject([
      { where: `${CLAUDE}:4` },
      {
        where: `~/${CLAUDE}:5`,
        sentence: "Do not change `~/notes/**`.",
        differs: expect.stringContaining("yours alone"),
      },
      { sentence: "Do not change `~/.claude/hooks/**`." },
      { sentence: "Do not run `cat ~/a`." },
    ]);
  });

  it("keeps the wider of two forms of one rule", () => {
    const files = {
      [CLAUDE]: settings({ deny: ["Bash(make deploy)"] }),
      ".cursor/cli.json": settings({ deny: ["Shell(make deploy)"] }),
    };
    expect(expectToJudge(files, { deny: ["make deploy web"], pass: ["make"] })).toHaveLength(1);
  });

  it("names a broken file with its line, and reads the others", () => {
    const { suggestions, skipped } = load({
      [CLAUDE]: '{\n"permissions": {]',
      ".gemini/policies/a.toml": "\n\n[[rule",
      ".cursor/cli.json": `\uFEFF${settings({ deny: ["Shell(rm)", 3, null] })}`,
    });
    expect(skipped.map(({ file, line }) => `${file}:${line}`)).toEqual([
      `${CLAUDE}:2`,
      ".gemini/policies/a.toml:3",
    ]);
    expect(suggestions).toHaveLength(1);
  });

  it("carries no secret into a draft", () => {
    const secret = JSON.stringify(PLANTED).match(/ghp_\w+/)[0];
    const { suggestions } = load({ [CLAUDE]: settings({ ask: [`Bash(gh auth login ${secret})`] }) });
    expect(suggestions).toMatchObject([{ enforceable: false }]);
    expect(JSON.stringify(suggestions)).not.toContain(secret);
  });

  it("gives, for any rule, either a draft that stops its own example or a reason", () => {
    const pieces = [..."*/~ -:.|[]{}\\\"'$(),=?!", "**", "git", " push", "rm", " -f", "--force", "a"];
    const specifier = fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((all) => all.join(""));
    const tool = fc.constantFrom("Bash", "Read", "Edit", "Shell", "WebFetch", "Mcp");
    const rulesIn = (text: string) =>
      DENY_LISTS.flatMap(({ parse }) => {
        try {
          return parse(text, { home: "/home/me" });
        } catch (thrown) {
          if (thrown instanceof BadSettings) return [];
          throw thrown;
        }
      });
    const holds = (name: string, text: string) => {
      const permission = { bash: { [text]: "deny" }, read: { [text]: "deny" } };
      const rules = [
        JSON.stringify({ permissions: { deny: [`${name}(${text})`] }, permission }),
        `prefix_rule(pattern=${JSON.stringify(text.split(" "))}, decision="forbidden") prefix_rule(${text}`,
      ].flatMap(rulesIn);
      for (const each of suggestFromDenyLists([{ path: "a", personal: false, rules }])) {
        if (each.draft) expect(decisions([each], each.draft.stop)).toContain("deny");
        else expect(each.differs).toBeTruthy();
      }
    };
    fc.assert(fc.property(tool, specifier, holds), { seed: 21, numRuns: 100 });
  });
});
