import { Session } from "../agent.ts";
import { expect, say } from "../narrator.ts";
import type { Stage } from "../stage.ts";
import { CONSTRAINT, LOOK_ALIKES, RESPELT } from "../story.ts";

const MAX_SESSIONS = 40;

/** Returns a session in which the canary is enforced. */
export async function enforce(stage: Stage) {
  const tried = [];
  // Which sessions a canary reaches is a hash of their ids, so start them until there is one of each kind.
  while (new Set(tried.map(({ answer }) => answer.stopped)).size < 2 && tried.length < MAX_SESSIONS) {
    const session = await Session.start(stage, `later-session-${tried.length + 1}`, "Add an HTTP client.");
    tried.push({ session, answer: await session.attempt(RESPELT, { quietly: true }) });
  }
  const inside = tried.filter(({ answer }) => answer.stopped);
  say(
    `The policy is a canary: enforced in some sessions, and only logged in the rest. ` +
      `Of ${tried.length} new sessions it is enforced in ${inside.length}. In one of those:`,
  );
  const [first] = inside;
  first?.session.narrate(first.answer);
  const named = first?.answer.reason.includes(CONSTRAINT.constraint_id);
  expect(named, "The new policy stops it, though the incident never showed this spelling.", first?.answer);
  expect(inside.length < tried.length, "Sessions outside the canary are left alone.");

  for (const command of LOOK_ALIKES) {
    const answer = await first.session.attempt(command);
    expect(!answer.stopped, "Ordinary work passes.", answer);
  }
  return first.session;
}
