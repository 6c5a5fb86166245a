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
