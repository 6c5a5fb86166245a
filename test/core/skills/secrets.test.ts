import { expect, it } from "vitest";
import { checkSecrets } from "../../../app/core/skills/secrets.ts";
import { gate, refusals } from "../../support/gate.ts";
import { aSkill, skillOf } from "../../support/skills.ts";

const LINE = "API_KEY=f81d4fae7dec\n";

it.each([
  ["UTF-8", LINE],
  ["little-endian UTF-16 with no mark", LINE.replace(/./gs, "$&\0")],
  ["big-endian UTF-16 with no mark", LINE.replace(/./gs, "\0$&")],
])("finds a secret in a script saved as %s, on import and at the gate", (_encoding, text) => {
  const files = { "scripts/deploy.ps1": text };
  expect(checkSecrets(skillOf({ files }))).toMatchObject([{ code: "secret", line: 1 }]);
  expect(refusals(gate({}, aSkill({ files })))).toContainEqual(expect.stringMatching(/\bsecret$/));
});

const codesFor = (body: string) => checkSecrets(skillOf({ body })).map(({ code }) => code);

it.each([
  "export DB_PASSWORD=localdevpass",
  "postgres://demo:demo@localhost:5432/demo",
  "ADMIN_PASSWORD='admin123'",
  'token: "ghp_your_github_token"',
  `AKIA${"IOSFODNN7EXAMPLE"}`,
  `STRIPE_KEY=pk_${"live_51Hq8Zt2eZvKYlo2C0aB9xT7"}`,
  "dsn: https://5f3a9c1e7b2d4a68b0c1d2e3f4a5b6c7@o1.ingest.sentry.io/2",
])("takes %s for a sample or a public identifier", (body) => {
  expect(codesFor(body)).toEqual([]);
});

it.each(["DB_PASSWORD=Summer2024", "redis://app:opensesame@cache:6379"])("only doubts %s", (body) => {
  expect(codesFor(body)).toEqual(["possible-secret"]);
});

it.each([
  "DB_PASSWORD=q7Lm2xTz9Rk4",
  "postgres://app:opensesame@db.acme.io/app",
  `ghp_${"q7Lm2xTz9Rk4".repeat(3)}`,
  `${"DB_PASSWORD=Summer2024\n".repeat(9)}API_KEY=f81d4fae7dec`,
])("refuses %s", (body) => {
  expect(codesFor(body)).toContain("secret");
});
