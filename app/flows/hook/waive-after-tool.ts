/** Works out, before a call, whether the hook's run after it would do more than note the time. */
import { renderReply } from "../../agents/dialects.ts";
import type { Wiring } from "../../agents/hook-event.ts";
import { copyFile, loadCompiledCopy } from "../../machine/compiled-copy.ts";
import { holdingSession, loadSession, sessionsFolder } from "../../machine/session.ts";
import { lacksWaiver, openingOf, revokeWaiver, saveWaiver, type Waiver } from "../../machine/waiver.ts";
import { callMarkOf } from "../../machine/work/turns.ts";
import { hasNewsAfterTool } from "./brief-session.ts";
import { currentRoot } from "./guard-work.ts";
import type { HookRun } from "./hook-run.ts";

/** Everything that the hook does after a call has its line here. It is about all of a session's calls, which may overlap. */
function isAwaited(run: HookRun): boolean {
  return (
    run.set.watches.length > 0 ||
    // Not through `asksOf`, which would make every call load the part of the hook that asks.
    run.session.asks?.open.some(({ prompt }) => prompt) === true ||
    run.session.noteDue !== undefined ||
    hasNewsAfterTool(run) ||
    renderReply({}, { ...run.event, moment: "after-tool" }) !== ""
  );
}

function waiverFor(run: HookRun, wiring: Wiring, session: string): Waiver | undefined {
  const { event, host, clone } = run;
  const opening = host.payload && event.cwd && openingOf(host.payload, session, event.cwd);
  if (!opening || isAwaited(run)) return undefined;
  return { wiring, opening, copy: copyFile(clone), mark: callMarkOf(clone, session, currentRoot(run)) };
}

/** Gives the session a waiver or takes it away, once a before-tool run has been saved, or has failed to be. */
export function settleWaiver(run: HookRun, wiring: Wiring, isSaved: boolean): void {
  const { event, host, clone, copy, sessionKey } = run;
  const { sessionId } = event;
  // One that began above its clones has a part in each.
  if (sessionId === undefined || sessionId !== sessionKey) return;
  const folder = sessionsFolder(host.state);
  try {
    const waiver = isSaved ? waiverFor(run, wiring, sessionId) : undefined;
    if (!waiver) return revokeWaiver(folder, sessionId);
    if (!lacksWaiver(folder, sessionId, waiver)) return;
    holdingSession(host.state, sessionId, () => {
      // A parallel call may have changed the session since this run read it, and a refresh the policies.
      const session = loadSession(host.state, sessionId);
      if (!session || isAwaited({ ...run, session })) return;
      saveWaiver(folder, sessionId, waiver);
      if (loadCompiledCopy(clone)?.id !== copy.id) revokeWaiver(folder, sessionId);
    });
  } catch {
    // The call has been judged and recorded. The run after it then starts Node.
  }
}
