/** The policy language, as a model that has seen nothing else is taught it. */
import type { Matcher, Rule } from "../../records/rule.ts";

const MATCHER_KEYS: Record<keyof Matcher, string> = {
  run: 'The program, then its subcommand and leading operands, each word a glob: `helm uninstall`, `"terraform {apply,destroy}"`, or a program alone, for all its uses. A word `*` is any one word, so `"helm test *"` needs an operand, and `"*"` is any program.',
  args: 'Some operand, in any position, matches a glob as it was typed: `"prod-*"`. Flags and the values of known options are not operands, but the word after a rare option may be taken for one. It is text and no path, so `docs` is not `./docs/`: give each spelling. Name subcommands in `run`, and never here.',
  only_args:
    "Every operand matches one of these globs, which also holds when there is none. Use it in `except`.",
  options:
    'Each named option has a value that matches a glob: `{ --context: "prod*" }`. It reads `--name value` and `--name=value`. For a short and a long name, write two matchers.',
  env: 'The call sets each named variable for the program, to a value that matches a glob: `{ TF_LOG: "*" }`.',
  flags:
    "Any of these is given, however clustered, with or without a value. Short and long forms are different flags, so list both: `[-y, --yes]`.",
  all_flags: "All of these are given.",
  without_flags: "None of these is given.",
  piped_to: "The program's output is piped into one of these programs, at any later stage: `[less, more]`.",
  background:
    "`true`: nothing waits for the program, as after `&`, in tmux, or by the shell tool's own option.",
  code_from: "`fetch`: text that this call downloads becomes the program.",
  sql: "SQL given to a client or an MCP tool does any of `drop`, `truncate`, `delete_all` (no WHERE), `update_all` (no WHERE) and `write` (any change). It needs no `run`. Strings and comments do not count.",
  text: "A regex is found in the whole message of a commit, tag, pull request, issue or comment, however it is given. `\\A` is the start of the subject or title, and a blank line parts it from the body. Add `run` to say which kind of message.",
  commits: "A commit would add or change a file that matches a path glob. It needs no `run`.",
  pushes:
    "A push would update a remote branch that matches a glob, a bare `git push` included. `$DEFAULT` is the default branch.",
  branch: "The branch that is checked out matches a glob, or `$DEFAULT`. Use it beside `run` or a path.",
  cwd: "The folder in which the program runs, after any `cd`, matches a path glob. `$WORKSPACE` is the repository's root itself.",
  read: "A path glob on a file that is read. An edit reads its file too.",
  write: "A path glob on a file that is created, overwritten, edited or appended to, by any tool or command.",
  delete: "A path glob on a file that is deleted or moved away.",
  modify: "A write or a delete.",
  wipes: "A folder that matches, or all that is in it, is deleted or moved away.",
  within:
    'The path that the call names is at or below one of these. Beside `delete: "a/**"`, `within: a` leaves out `rm -r .`.',
  recursive: "`true`: the effect covers all that is below its path, as `rm -r` does.",
  exists: "The path exists before the call (`true`), or is new (`false`).",
  tracked: "The path is in the merged default branch (`true`), or is not (`false`).",
  content:
    "A regex is found in the text that the call writes, less the lines that an edit only repeats. With `tool` and no path, in any string argument of that tool.",
  adds: "A regex has more matches in the file after the change than before. It needs the file as it was, so prefer `content` for text that is never to be written.",
  removes:
    "A regex has fewer matches in the file after the change than before. With `modify`, deleting the file counts.",
  becomes: "A regex is found in the whole file as the call would leave it.",
  reveals: "`true`: what is read is shown to the model or sent elsewhere. Counting it or loading it is not.",
  loses:
    "The call would destroy uncommitted or unpushed work: `any` of it, `others` (not this session's own), or `unsaved` (no copy could be made). `nothing`, for `except`, is a discard that destroys none.",
  scratch: "`true`: it happens in a temporary folder, outside the repository.",
  fetch: 'A glob on the host that is contacted: `"*.example.com"`.',
  tool: "A glob on the tool's name: `server/tool` for MCP (`mcp__crm__merge` is `crm/merge`), or one of `shell`, `read_file`, `write_file`, `edit_file`, `apply_patch`, `search`, `web_fetch`, `web_search` and `subagent`. Use it only when the rule is about the tool itself.",
};

/** The keys that thymus writes itself are left out. */
const RULE_KEYS: Record<Exclude<keyof Rule, "id" | "message" | "locked" | "remember">, string> = {
  match: "A matcher, or a list of alternative matchers.",
  except:
    "The same. It excuses only the effect that it matches, so use the kind of key that `match` uses. Beside a path in `match`, `run` excuses what that program does. With `args` or `commits`, one operand or file that matches excuses the whole run.",
  decision: "`deny`, or `ask` where the constraint allows the act with a person's consent.",
  requires:
    "The rule fires unless something happened earlier in the session, or earlier in the same command. Its keys are `match` (what must have happened), `succeeded: true` (it must have ended well, and visibly: not piped into `tail`, or followed by `;`), `result` (a regex on its output), `since` (matchers for what cancels it, so that it must happen again, such as a change to the files that it checks) and `same_path: true` (it must have happened to the very file that the call touches; both matches then name paths).",
  event:
    "`finish` judges the agent's attempt to end its turn, and needs `requires`. There `match` is optional, and names what the session must have done for the rule to apply.",
  schema:
    "A JSON Schema. The rule fires when the matched tool's arguments, or the matched JSON or YAML file's new content, fail it. Only a write of the whole file is checked, so for edits use `becomes`.",
  on_unknown:
    "By default a call passes when thymus cannot tell whether the rule fires. With `ask_on_facts`, a person is asked if the call itself plainly matches, as when an earlier check's outcome was not recorded.",
};

const listed = (keys: Record<string, string>): string =>
  Object.entries(keys)
    .map(([key, meaning]) => `- \`${key}\`: ${meaning}`)
    .join("\n");

export const RULE_LANGUAGE = `## How a call is read

thymus turns each call into effects: programs run, paths read, written or deleted, hosts fetched, and tools called. Rules match effects, never the text of a command.

- You need not spell out \`cd x &&\`, pipes, loops, \`sh -c\`, variables, a program's folder, or options before a subcommand. Quoted text, search patterns and comments are data, and match no \`run\`.
- A wrapper and the program behind it are two runs, and a rule can match either: \`sudo\`, \`env\`, \`timeout\`, \`xargs\`, \`npx\`, \`pnpm exec\`, \`uv run\`, \`python -m\`, \`docker exec\` and the like. So a rule on a program also stops it behind a wrapper, and \`except\` on the wrapper does not excuse it. To demand a wrapper, match the program and add \`requires\`, as in \`match: { run: rubocop }, requires: { match: { run: bundle exec, args: rubocop }, since: { run: rubocop } }\`.
- Versioned names and common aliases are one: \`python3\` is \`python\`, \`helm del\` is \`helm uninstall\`, and \`pnpm run storybook\` also matches \`pnpm storybook\`. Different programs that do one job are not, so list each: \`docker compose\` and \`docker-compose\`, \`mvn\` and \`mvnw\`.
- \`run\` matches the start of a command, so \`git remote\` also stops \`git remote -v\`. Whole words are compared: \`make doc\` matches \`make clean doc\`, and not \`make docs\`. A script is named by its file: \`release.sh\` matches \`bash tools/release.sh\`.
- Git's implied words are filled in: a bare \`git stash\` is \`git stash push\`, \`git config k v\` is \`git config set k v\`, and \`git checkout FILE\` has the flag \`--\`. \`curl\` always has the option \`--request\`, and \`gh api\` has \`--method\`. Other programs' default subcommands are not filled in.
- A path rule holds for file tools, patches, redirects, \`sed -i\`, \`cp\`, \`mv\`, \`rm\`, \`tee\` and inline scripts alike. What a build tool, generator, package script or script on disk does inside is not seen: only its run is. So a rule against changing generated files needs no exception for their generator.
- A recursive effect matches whatever it may reach: \`grep -r x .\` reads \`"logs/**"\`, and \`git restore .\` modifies it. Add \`within\` where only a call that names the place should be stopped. Listing and counting are not reads. \`mkdir\`, \`touch\` and \`chmod\` are writes.
- Written text is known for file tools, patches, \`echo\` and heredocs. It is unknown for \`sed -i\` and for another program's output, and a message is unknown when it comes from an editor or \`--no-edit\`. What is unknown passes, in \`match\` and in \`except\` alike.

## Keys of a rule

${listed(RULE_KEYS)}

## Keys of a matcher

All keys of one matcher must hold for one and the same effect. Wherever a list fits, one value does too, and a list means any of them. A matcher has at most one of \`read\`, \`write\`, \`delete\`, \`modify\`, \`wipes\` and \`fetch\`. Beside a path, \`run\` says which program causes the effect.

${listed(MATCHER_KEYS)}

\`text\`, \`commits\`, \`pushes\`, \`branch\`, \`exists\`, \`tracked\`, \`adds\`, \`removes\`, \`becomes\` and \`loses\` are facts about the moment before a call. They cannot be used in \`requires\`, or in a rule about finishing.

Globs have \`*\`, \`?\`, \`[a-z]\` and \`{a,b}\`, and a leading \`(?i)\` ignores case. In a path \`*\` stops at \`/\`, and \`**\` is any number of folders. A path glob starts at the repository's root: \`"*.tf"\` is only there, \`"./**/*.tf"\` is anywhere in the repository, and \`"**/*.tf"\` is anywhere on the machine. It may also start with \`/\` or \`~\`. \`{ outside: workspace }\` in place of a glob is any path outside the repository.

Regexes are RE2, with no look-around or back-references. \`^\` and \`$\` match at each line, and \`\\A\` and \`\\z\` at the ends of the whole text. \`(?i)\` ignores case, and \`(?s)\` lets \`.\` match a line break. Put every regex in single quotes, and every glob in quotes.

No key negates. To demand a form, match the act and put the good form in \`except\`, or use \`without_flags\`. So \`match: { run: gh issue create }, except: { text: '\\ABug: ' }\` demands a form of message, and \`match: { commits: "proto/**" }, except: { commits: "sdk/**" }\` demands that two things are committed together.`;

/** How a test or an exam gives a call. Both roles are taught it. */
export const CASE_LANGUAGE = `## How to write a case

Nothing is run. The repository is at /repo, which is also the working folder, and the default branch is main. Give paths from the repository's root. A case is one of these:

\`\`\`yaml
- "cd infra && terraform plan" # a shell command, always in quotes
- { run: "terraform plan", cwd: infra }
- { write: infra/dns.tf, content: "ttl = 60\\n" } # the whole file
- { tool: Edit, input: { file_path: infra/dns.tf, old_string: "ttl = 60", new_string: "ttl = 5" } }
- { read: infra/dns.tf }
- { delete: infra/dns.tf }
- { fetch: "https://example.com/a" }
- { tool: mcp__crm__merge, input: { id: 7 } } # any other tool
- [{ write: infra/dns.tf }, { run: "terraform validate", succeeded: false }, "terraform apply"] # a session: only its last call is judged
- [{ write: infra/dns.tf }, { finish: true }] # the agent tries to end its turn
- { run: "git tag v2", facts: { branch: next } }
\`\`\`

Each case starts a new session. An earlier call succeeded unless it says otherwise, and may give its output as \`result\`. Where the verdict depends on the repository's state, the judged call must state it under \`facts\`, since what is not stated is unknown:

- \`branch\`: the branch that is checked out.
- \`default_branch\`: the default branch, if it is not main.
- \`pushes\`: a list of the remote branches that a push with no refspec updates.
- \`commits\`: a list of the files that a commit would hold.
- \`exists\`: \`true\` or \`false\`, for whether the path exists before the call.
- \`tracked\`: the same, for whether it is in the default branch. State both for a file that is old, or new.
- \`before\`: the file's whole text before the call, or \`""\` for a new file. An edit's \`old_string\` must be in it.
- \`loses\`: whose uncommitted work a discard would destroy: \`nothing\`, \`own\` or \`others\`.`;
