/** What is wrong with a pause that a change brings, whoever approves it. */
import { describeTime } from "../base/time.ts";
import type { Result } from "../base/result.ts";
import { onlyShortens } from "../changes/loosening.ts";
import { rulesOfVersions, stateOf, versionsOf } from "../records/control-state.ts";
import { PAUSE_PATHS } from "../records/layout.ts";
import { admitsOlder } from "../records/min-version.ts";
import { holdsAt, isPause, PAUSES_SINCE } from "../records/pause.ts";
import type { Snapshot } from "../records/snapshot.ts";
import { resolveNames } from "./approvals/people.ts";
import { codeownersOf, ownersOf } from "./codeowners.ts";
import { noted, refused } from "./findings.ts";
import type { Proposal } from "./gate-input.ts";
import { upgradeFirst } from "./upgrade-first.ts";

export function* pauseFindings({ base, head, changes, now }: Proposal): Generator<Result> {
  for (const { after } of changes.exceptions.filter((change) => !onlyShortens(change))) {
    if (!after || !isPause(after.record)) continue;
    const { control, rules = [], pause } = after.record;
    const state = stateOf(base, control);
    const known = rulesOfVersions(state);
    const isThere =
      versionsOf(state).length > 0 && rules.every((rule) => known.some(({ id }) => id === rule));
    if (admitsOlder(head.config, PAUSES_SINCE)) {
      yield upgradeFirst(head.config, { key: "pause", since: PAUSES_SINCE, at: after.locate("pause") });
    } else if (!isThere && state.unreadable.length === 0) {
      yield refused({
        code: "idle-pause",
        at: after.locate("control"),
        reason: `This pauses nothing: the base branch has no such ${rules.length > 0 ? "rule" : "policy"} of its own.`,
        hint: "Correct the name. A central rule is paused in its own repository.",
      });
    } else if (!holdsAt(after.record, now)) {
      yield refused({
        code: "pause-time",
        at: after.locate("pause"),
        reason: `This pause runs from ${describeTime(pause.from)} to ${describeTime(pause.until)}, which is not now.`,
        hint: "Close this, and ask for the pause again.",
      });
    } else if (isOwnedByOthers(base, after.path)) {
      yield noted({
        code: "pause-owned",
        at: after.locate(),
        reason: "Not everyone on call is a code owner of this file, so GitHub may require another review.",
        hint: `For next time, add them to a last line "/${PAUSE_PATHS}*" in CODEOWNERS. "thymus init" writes it.`,
      });
    }
  }
}

function isOwnedByOthers({ files, config }: Snapshot, path: string): boolean {
  const owners = resolveNames(ownersOf(codeownersOf(files), path), config);
  return (
    owners.length > 0 && resolveNames(config.roles.on_call, config).some((name) => !owners.includes(name))
  );
}
