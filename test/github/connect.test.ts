import { expect, it } from "vitest";
import { connectToRemote } from "../../app/github/connect.ts";
import { parseRemoteUrl } from "../../app/github/remote-url.ts";
import { useGitHub } from "../support/github/use-github.ts";

it.each([
  ["https://github.com/example-org/my.service.git", "github.com"],
  ["https://user:secret@GitHub.com/example-org/my.service/", "github.com"],
  ["git@github.com:example-org/my.service.git", "github.com"],
  ["ssh://git@github.example:2222/example-org/my.service", "github.example"],
])("reads the remote %s", (url, host) => {
  expect(parseRemoteUrl(url)).toEqual({ host, owner: "example-org", repo: "my.service" });
});

it.each([
  "/srv/git/example-org/service.git",
  "../service",
  "file:///srv/example-org/service",
  "https://github.com/service",
])("takes %s for no GitHub repository", (url) => expect(parseRemoteUrl(url)).toBeUndefined());

it("sends no token to a host that only the remote names", () => {
  expect(() => connectToRemote("https://git.example/example-org/service", { GH_TOKEN: "t" })).toThrow(
    "not on github.com",
  );
});

it("asks for a token", () => {
  expect(() => connectToRemote("git@github.com:example-org/service", {})).toThrow("no GitHub token");
});

it("opens one pull request for a branch on Enterprise Server, however often it is asked", async () => {
  const github = await useGitHub();
  const repo = github.createRepo("service", { writers: ["maintainer"] });
  repo.push("fix/one", { "a.txt": "a" });
  const { forge } = connectToRemote(repo.cloneUrl, {
    GH_TOKEN: github.tokenFor("maintainer"),
    GITHUB_API_URL: `${github.url}/api/v3`,
    THYMUS_GITHUB_PACING: "off",
  });
  const proposal = { head: "fix/one", base: await forge.defaultBranch(), title: "Fix" };
  const actions = [];
  for (const body of ["First", "First", "Second"])
    actions.push((await forge.ensurePullRequest({ ...proposal, body })).action);
  expect(actions).toEqual(["created", "unchanged", "updated"]);
  expect(repo.pulls).toMatchObject([{ body: "Second" }]);
});
