import { describe, expect, test } from "vitest";
import { canonicalProgram } from "../../../app/core/effects/programs/catalog.ts";
import { parseGrammar, TRAITS, USES } from "../../../app/core/effects/programs/grammar.ts";
import { TABLES } from "../../../app/core/effects/programs/tables/index.ts";
import { configSchema } from "../../../app/core/records/config.ts";
import { runsIn, touched } from "./summary.ts";

test("every entry of the tables is well formed, and no program has two", () => {
  const names = TABLES.flatMap(Object.keys).flatMap((key) => {
    const lastWord = key.lastIndexOf(" ") + 1;
    return key
      .slice(lastWord)
      .split("|")
      .map((name) => key.slice(0, lastWord) + name);
  });
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);

  for (const notation of TABLES.flatMap(Object.values)) {
    const { options, operands, traits } = parseGrammar(notation);
    const all = [...options.values()];
    expect([...options.keys()].filter((name) => !/^--?\w[\w-]*$/.test(name))).toEqual([]);
    expect(USES).toEqual(expect.arrayContaining([...operands, ...all.flatMap(({ uses }) => uses)]));
    expect(TRAITS).toEqual(expect.arrayContaining([...traits, ...all.flatMap(({ trait }) => trait ?? [])]));
  }
});

test.each([
  ["/usr/bin/python3.11", "python"],
  ["pip3", "pip"],
  ["git.exe", "git"],
  ["egrep", "grep"],
  ["base64", "base64"],
  ["constructor", "constructor"],
])("%s is %s", (name, expected) => expect(canonicalProgram(name)).toBe(expected));

describe("the programs that start", () => {
  test.each([
    ["python3 -m pip install -U a", "python, pip install"],
    ["uv pip install a", "uv pip install"],
    ["uv run --with b pytest -x", "uv run, pytest"],
    ["npm i -D a", "npm install"],
    ["npx -y prisma@5 migrate reset", "npx, prisma migrate reset"],
    ["pnpm -F api prisma migrate reset", "pnpm prisma, prisma migrate reset"],
    ["pnpm test", "pnpm test"],
    ["bundle exec rake", "bundle exec, rake"],
    ["sudo -u a timeout 5 flock /l make", "sudo, timeout, flock, make"],
    ["docker -H h compose -f c.yml down -v", "docker compose down"],
    ["kubectl -n prod delete pod a", "kubectl delete"],
    ["terraform -chdir=infra state rm a", "terraform state rm"],
    ["git config --unset a.b", "git config unset"],
    ["git config a.b c", "git config set"],
    ["git config a.b", "git config get"],
    ["ssh host rm a", "ssh"],
    ["f() { f; g; }; f", "g"],
  ])("%s", (command, expected) => {
    const started = runsIn(command).map(({ program, subcommand }) => [program, ...subcommand].join(" "));
    expect(started.join(", ")).toBe(expected);
  });
});

describe("arguments", () => {
  test.each([
    ["git commit -am -n", { flags: ["-a", "-m"], options: { "-m": ["-n"] }, operands: [] }],
    ["git push --del origin a", { flags: ["--delete"], operands: ["origin", "a"] }],
    ["git push --forc", { flags: ["--forc"] }],
    ["git -c CORE.hookspath commit", { options: { "-c": ["core.hooksPath="] } }],
    ["git switch -c Topic", { options: { "-c": ["Topic"] } }],
    ["git config User.Name A", { operands: ["user.name", "A"] }],
    ["terraform apply -auto-approve", { flags: ["-auto-approve"] }],
    [
      "acme deploy -rf --env=prod",
      { subcommand: [], operands: ["deploy"], flags: ["-rf", "-r", "-f", "--env"] },
    ],
    ["gh api /user", { operands: ["user"], options: { "--method": ["GET"] } }],
    ["gh api a -f b=c", { options: { "--method": ["POST"], "--field": ["b=c"] } }],
    ["export A=1; B=2; C=3 env D=4 t", { program: "t", env: { A: "1", C: "3", D: "4" } }],
  ])("%s", (command, expected) => expect(runsIn(command).at(-1)).toMatchObject(expected));
});

describe("operands", () => {
  test.each([
    ["mv a b", "read /repo/a/**, delete /repo/a/**, write /repo/b"],
    ["cp a/x b/", "read /repo/a/x, write /repo/b/x"],
    ["mkdir d; cp x d", "write /repo/d, read /repo/x, write /repo/d/x"],
    ["cp -T x /tmp", "read /repo/x, write /tmp"],
    ["cp -r a/. /tmp", "read /repo/a/**, write /tmp/…"],
    ["scp me@Host:/a/b .", "fetch host, read /…/b, write /repo/b"],
    ["rsync -a --delete a.txt out/", "read /repo/a.txt/**, write /repo/out/a.txt"],
    ["GH_CONFIG_DIR=/tmp gh config set a b", "write /tmp/config.yml"],
    ["XDG_CONFIG_HOME=/tmp/c gh config set a b", "write /tmp/c/gh/config.yml"],
    ["GH_CONFIG_DIR= gh config set a b", "write /home/dev/.config/gh/config.yml"],
    ["docker compose -f ops/a.yml config --environment", "read /repo/ops/.env"],
    ["tar czf a.tgz x -C /etc hosts", "read /repo/x/**, read /etc/hosts/**, write /repo/a.tgz"],
    ["zip -r a.zip src -x .env", "read /repo/src/**, write /repo/a.zip"],
    ["7z x a.7z -oout", "read /repo/a.7z, write /repo/out/…"],
    ["gunzip a.gz", "read /repo/a.gz, write /repo/a, delete /repo/a.gz"],
    ["sort -o b a", "write /repo/b, read /repo/a"],
    ["awk -i inplace 1 n=2 a", "read /repo/a, write /repo/a"],
    ["grep -rn x --include=*.ts", "read /repo/**/*.ts"],
    ["rg x", "read /repo/**"],
    ["ls | rg x", ""],
    ["find a b -name '*.o' -delete", "delete /repo/a/**/*.o, delete /repo/b/**/*.o"],
    ["parallel rm ::: a b", "delete /repo/a, delete /repo/b"],
    ["git -C a -C b rm c", "delete /repo/a/b/c"],
    ["git -C /other commit --file notes", "read /other/notes, write /other/…"],
    ["git -C /other pull --stat", "write /other/…"],
    ["git -C /other merge -n topic", "write /other/…"],
    ["git -C /other apply --stat a.diff", "read /other/a.diff"],
    ["git -C /other add -n .", ""],
    ["git -C /other config -f /repo/a b.c d", "write /repo/a"],
    ["git clone git@example.com:o/r.git", "fetch example.com, write /repo/r"],
    ["curl 'https://me:pw@Example.COM.:8443/a?b=c@d'", "fetch example.com"],
    ["curl http://[::1]:80/", "fetch ::1"],
    ["curl file:///etc/hosts", "read /etc/hosts"],
    ["cat < /dev/tcp/example.com/80", "fetch example.com"],
    ["git apply <<E\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\nE", "read /repo/x, write /repo/x"],
    ["patch -p1 < a.diff", "read /repo/a.diff, write?"],
    ["ls a; stat b; test -f c", ""],
  ])("%s", (command, expected) => expect(touched(command)).toBe(expected));

  test("what is on disk settles whether a name is a file or a folder", () => {
    expect(touched("git checkout docs")).toBe("");
    expect(touched("git checkout docs", { disk: { "/repo/docs": "directory" } })).toBe("write /repo/docs/**");
    expect(touched("cp /a b", { disk: { "/repo/b": "directory" } })).toBe("read /a, write /repo/b/a");
    expect(touched("cp /a bin", { disk: { "/repo/bin": "absent" } })).toBe("read /a, write /repo/bin");
  });

  test("what is on disk outweighs what the operand of a checkout looks like", () => {
    const notes = { "/repo/release/notes.md": "file" } as const;
    const branch = { "/repo/.git/refs/heads/release/notes.md": "file" } as const;
    expect(touched("git checkout release/notes.md")).toBe("");
    expect(touched("git checkout release/notes.md", { disk: notes })).toBe("write /repo/release/notes.md/**");
    expect(touched("git checkout release/notes.md", { disk: { ...notes, ...branch } })).toBe("");
    const remote = { "/repo/.git/refs/remotes/fork/next.js": "file" } as const;
    expect(touched("git checkout -f fork/next.js", { disk: remote })).toBe("");
  });

  test("mktemp follows TMPDIR", () => {
    expect(touched("mktemp", { env: { TMPDIR: "/var/t/" } })).toMatch(/^write \/var\/t\/tmp\.\w+$/);
  });
});

describe("config extends the tables", () => {
  const config = configSchema.parse({
    format: 1,
    programs: {
      g: { same_as: "git" },
      retry: { wrapper: true, options: { "--times": "data" }, operands: ["data"] },
      render: { options: { "-o": "write" }, operands: ["data", "read"] },
      "acme purge": { operands: ["delete"] },
      sort: { options: { "--audit": "write" } },
    },
  });

  test.each([
    ["g rm a", "delete /repo/a"],
    ["retry --times 3 label rm -r a", "delete /repo/a/**"],
    ["render page -oout a b", "write /repo/out, read /repo/a, read /repo/b"],
    ["acme purge a; acme list b", "delete /repo/a"],
    ["sort --audit log a", "write /repo/log, read /repo/a"],
  ])("%s", (command, expected) => {
    expect(touched(command, {}, config)).toBe(expected);
    expect(touched(command)).not.toBe(expected);
  });
});
