import fc from "fast-check";
import { expect, test } from "vitest";
import { ownerOf, parseOwner } from "../../app/machine/owners.ts";

const OWNERS = ["git.test/acme", "git.test/other/team", "forge.test:7999/acme", "127.0.0.1:8080/acme"];

test.each([
  ["https://git.test/acme/app.git"],
  ["https://Git.Test/ACME/.github"],
  ["https://git.test:443/acme/group/app"],
  ["https://git.test/other/team/app"],
  ["git@git.test:acme/app.git"],
  ["git.test:acme/app"],
  ["ssh://git@git.test:22/acme/app"],
  ["ssh://git@forge.test:7999/acme/app"],
  ["http://127.0.0.1:8080/acme/app"],
  ["https://name:token@git.test/acme/app/", "https://git.test/acme/app"],
])("%s is a trusted owner's", (remote, fetched = remote) => {
  expect(ownerOf(remote, OWNERS)?.url).toBe(fetched);
});

test.each([
  "https://git.test/acme-labs/app",
  "https://git.test/stranger/acme/app",
  "https://git.test/other/app",
  "https://git.test/acme",
  "https://git.test/acme/../stranger/app",
  "https://git.test/acme/%2e%2e/stranger/app",
  "https://git.test/acme/app?x=/..",
  "https://git.test.stranger.test/acme/app",
  "https://git.test@stranger.test/acme/app",
  "https://stranger.test#@git.test/acme/app",
  "https://stranger.test/git.test/acme/app",
  "https://git.test:8443/acme/app",
  "https://git.test/acme/app\n",
  "http://git.test/acme/app",
  "git://git.test/acme/app",
  "ssh://-oOption@git.test/acme/app",
  "ssh://forge.test/acme/app",
  "ext::git.test/acme/app",
  "file://git.test/acme/app",
  "git.test/acme/app",
  "/srv/git.test:acme/app",
])("%j is nobody's", (remote) => {
  expect(ownerOf(remote, OWNERS)).toBeUndefined();
});

test("a URL parser agrees that whatever is fetched is on the owner's host and below its name", () => {
  const piece = fc.constantFrom(..."git.test acme x / / /acme/ .. . @ : # ? \\ %2e 443".split(" "));
  const pieces = fc.array(piece, { maxLength: 4 }).map((each) => each.join(""));
  let accepted = 0;
  const holds = fc.property(pieces, pieces, (before, after) => {
    const found = ownerOf(`https://${before}git.test/acme/${after}`, ["git.test/acme"]);
    if (!found) return;
    accepted++;
    const { host, pathname, username, search, hash } = new URL(found.url);
    expect([host, username + search + hash]).toEqual(["git.test", ""]);
    expect(pathname).toMatch(/^\/acme\/[^/]/);
  });
  fc.assert(holds, { seed: 1, numRuns: 5000 });
  expect(accepted).toBeGreaterThan(50);
});

test("an owner is a host and a name, with nothing that a shell would read", () => {
  expect(parseOwner("https://GitHub.com/Example-Org/")).toBe("github.com/example-org");
  for (const bad of ["", "acme", "github.com/", "github.com/*", "github.com/..", "github.com/a b", "a/b;c"])
    expect(() => parseOwner(bad), bad).toThrow("--trust cannot be");
});
