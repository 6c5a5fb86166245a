import { type Result, result } from "../base/result.ts";
import { count } from "../base/words.ts";
import { describeUnreviewed, describeUntold, RECENT_DAYS, type RecentArrivals } from "../gate/passage.ts";
import { drift, notChecked } from "./finding.ts";

/** Warns of what went round the gate. It may have been the right thing in an emergency, so it fails nothing. */
export function auditUnreviewed(recent: RecentArrivals | string): Result {
  if (typeof recent === "string") return notChecked("unreviewed", recent);
  const { unreviewed, untold } = recent;
  if (unreviewed.length === 0 && untold.length > 0)
    return notChecked("unreviewed", describeUntold(untold).join(" "));
  const said = `${count(unreviewed.length, "change")} landed with no passing gate in the last ${RECENT_DAYS} days.`;
  if (unreviewed.length === 0) return result("unreviewed", "pass", said);
  const each = unreviewed.map((change) =>
    result("change", "pass", describeUnreviewed(change), { warning: true }),
  );
  return drift("unreviewed", said, 'Read each with "git show". "thymus report" lists older ones too.', each);
}
