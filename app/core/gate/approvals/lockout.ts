import type { Result } from "../../base/result.ts";
import { startOf } from "../../base/diagnostics.ts";
import { CONFIG_PATH } from "../../records/layout.ts";
import { configProblemOf } from "../../records/parse-snapshot.ts";
import type { Snapshot } from "../../records/snapshot.ts";
import { noted } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import { isTeam, isUnmapped } from "./people.ts";
import { topTierSeats } from "./requirements.ts";
import { fillSeats } from "./seating.ts";

/** Finds whether the head's roles could not approve a change to config, which takes an administrator to undo. */
export function lockout({ head, changes }: Proposal): Result[] {
  const touched = changes.files.some(({ kind }) => kind === "config" || kind === "codeowners");
  if (!touched || !head.present || configProblemOf(head) || !isLockedOut(head)) return [];
  return [
    noted({
      code: "lockout",
      at: startOf(CONFIG_PATH),
      reason:
        "After this, no change to config could be approved: that takes a maintainer and a different security owner.",
      hint: 'Name both under "roles", or set approvals.solo to true.',
    }),
  ];
}

/** Tells whether the roles have too few people to approve a change to config. */
export function isLockedOut(snapshot: Snapshot): boolean {
  if (snapshot.config.approvals.solo) return false;
  const seats = topTierSeats(snapshot, CONFIG_PATH);
  // A team may have a member for every seat.
  const people = [...new Set(seats.flatMap(({ names }) => names))]
    .filter((name) => !isUnmapped(name))
    .flatMap((name) => (isTeam(name) ? seats : [name]).map(() => ({ name })));
  return !fillSeats(seats, people, ({ name }, { names }) => names.includes(name)).every(Boolean);
}
