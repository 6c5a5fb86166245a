import { unique } from "../../base/collections.ts";
import { result, worstStatus, type Result } from "../../base/result.ts";
import { count, series } from "../../base/words.ts";
import { sameStanding, versionsOf } from "../../records/control-state.ts";
import type { Config } from "../../records/config.ts";
import { approversOf, authorsOf, isBot, type Approver } from "../approvals/approvers.ts";
import { evaluateOnCall } from "../approvals/on-call.ts";
import { obstacleTo, withAdministrators, withDeputies } from "../approvals/obstacles.ts";
import { hiddenTeams, isAmong, isTeam, isUnmapped, mention, resolveNames } from "../approvals/people.ts";
import { changesOnlyRoles, requirementsOf, type Requirement, type Seat } from "../approvals/requirements.ts";
import { fillSeats } from "../approvals/seating.ts";
import { refused } from "../findings.ts";
import type { Proposal } from "../gate-input.ts";
import type { GateResult } from "../gate-result.ts";
import { approvalComment, type PullRequestFacts } from "../pull-request.ts";

const MAX_SUBJECTS = 2;

export interface Approvals {
  result: Result;
  reviewers: GateResult["reviewers"];
}

/** One requirement, and who sits in each of its seats. */
interface Seating extends Requirement {
  filled: (Approver | undefined)[];
}

/** A pause lands with one person on call, or else with those whom any exception needs. */
export function checkApprovals(proposal: Proposal): Approvals {
  const onCall = evaluateOnCall(proposal);
  const ordinary = judgeApprovals(proposal);
  if (!onCall || ordinary.result.status === "pass") return ordinary;
  if (!("whyNot" in onCall)) return judgeApprovals(proposal, onCall);
  const reason = `${ordinary.result.reason} One person on call is not enough, since ${onCall.whyNot}.`;
  return { ...ordinary, result: { ...ordinary.result, reason } };
}

function judgeApprovals(proposal: Proposal, onCall?: Requirement): Approvals {
  const { base, changes, pullRequest: facts, digest, now } = proposal;
  const { config } = base;
  const { solo } = config.approvals;
  const alone = solo || onCall !== undefined;
  const requirements = requirementsOf({
    base,
    changes,
    rollback: proposal.rollback.proven,
    loosens: proposal.loosens.length > 0,
    authors: facts && !solo ? authorsOf(facts) : [],
    now,
  });
  const stated = solo ? soloRequirements(requirements, proposal) : requirements;
  const standIns = changesOnlyRoles(changes) ? withAdministrators : withDeputies;
  const usual = facts ? stated.map((each) => standIns(each, config, facts)) : stated;
  const needed = onCall ? [onCall] : usual;
  const refusals = crossUserRefusals(proposal);
  const hint = onCall
    ? "Whoever is on call approves with a review, or by posting that as a comment."
    : "To approve, post that as a comment.";
  const command = alone ? { quote: approvalComment(digest), hint } : {};
  const instead = onCall ? `, or else ${describeSeats(fewestSeats(usual.map(({ seats }) => seats)))}` : "";
  const nobody = { users: [], teams: [] };
  if (refusals[0]) {
    return {
      result: result("approvals", "fail", refusals[0].reason, { children: refusals }),
      reviewers: nobody,
    };
  }
  if (!facts) {
    const rows = needed.map((each) => describeOffline(each, config));
    const children = rows.filter(({ hint }) => rows.length > 1 || hint !== undefined);
    const reason = `Needs ${describeSeats(fewestSeats(needed.map(({ seats }) => seats)))}${instead}.`;
    return { result: result("approvals", "skipped", reason, { children, ...command }), reviewers: nobody };
  }

  const approvers = approversOf(facts, config, digest, alone);
  const standing = approvers.filter(({ barred }) => barred === undefined);
  const fits = ({ login }: Approver, { names, administrators }: Seat): boolean =>
    (solo && names.length === 0) ||
    isAmong(login, names, facts) ||
    Boolean(administrators && facts.administrators?.includes(login));
  const seatings = needed.map((each): Seating => ({
    ...each,
    filled: fillSeats(each.seats, standing, fits),
  }));
  const witness = alone ? undefined : secondHuman(proposal, facts, standing);
  const counted = unique([...seatings.flatMap(({ filled }) => filled), witness?.by]).filter(
    (each) => each !== undefined,
  );
  const seats = needed.flatMap((each) => each.seats);
  // Someone who may be in a team that cannot be read is taken to be.
  const objectors = approvers.filter(
    (each) =>
      each.objection &&
      facts.canWrite[each.login] &&
      seats.some((seat) => fits(each, seat) || hiddenTeams(seat.names, facts).length > 0),
  );
  const rows = [
    ...objectors.map(describeObjection),
    ...seatings.map((each) => describeSeating(each, config, facts)),
    ...(witness ? [witness.result] : []),
  ];
  const uncounted = approvers.filter((each) => !counted.includes(each) && !objectors.includes(each));
  const children = [...rows, ...uncounted.map(describeUncounted)];

  if (worstStatus(rows) === "pass") {
    const by = series(counted.map(({ login }) => mention(login)));
    const reason = `${counted.some(({ self }) => self) ? "Self-approved" : "Approved"} by ${by}.`;
    return { result: result("approvals", "pass", reason, { children }), reviewers: nobody };
  }
  const open = fewestSeats(seatings.map(openSeats));
  const unwitnessed = witness && !witness.by ? witness.result.reason : undefined;
  const reason = [
    objectors.length > 0 &&
      `Changes are requested by ${series(objectors.map(({ login }) => mention(login)))}.`,
    open.length > 0 ? `Needs ${describeSeats(open)}${instead}.` : unwitnessed,
  ]
    .filter(Boolean)
    .join(" ");
  const asked = [
    ...(open.length === 0 && unwitnessed ? seats : open).flatMap(({ names }) => names),
    ...objectors.map(({ login }) => login),
  ];
  return {
    result: result("approvals", "inconclusive", reason, { children, ...command }),
    reviewers: solo ? nobody : reviewersFor(asked, config, facts, approvers),
  };
}

/** One person fills every role. A skill's `reviewed_by` is a statement of fact, so it still has to be true. */
function soloRequirements(requirements: Requirement[], { base: { config } }: Proposal): Requirement[] {
  const named = requirements.filter(({ seats }) => seats[0]?.role === "named reviewer");
  const seats = requirements.flatMap((each) => each.seats).filter(({ role }) => role === "maintainer");
  const roles = resolveNames([...config.roles.maintainers, ...config.roles.security], config);
  const names = unique([...seats.flatMap((seat) => seat.names), ...roles]);
  return [{ seats: [{ role: "maintainer", names }], subjects: ["every role, in solo mode"] }, ...named];
}

function crossUserRefusals({ base, changes, rollback }: Proposal): Result[] {
  if (base.config.approvals.cross_user || rollback.proven) return [];
  return changes.controls
    .filter(({ before, after }) => !sameStanding(before, after))
    .flatMap(({ after }) => versionsOf(after))
    .filter(({ record }) => record.reach === "cross_user")
    .map((control) =>
      refused({
        code: "cross-user",
        at: control.locate("reach"),
        reason: `${control.key} has cross_user reach, which this repository does not allow.`,
        hint: "Narrow its reach, or first merge a change that sets approvals.cross_user to true.",
      }),
    );
}

/** Whoever an agent acts for may fill a role, but may not be the only human who looked. */
function secondHuman(
  proposal: Proposal,
  facts: PullRequestFacts,
  standing: Approver[],
): { result: Result; by?: Approver } | undefined {
  const principals = principalsOf(proposal, facts);
  if (principals.length === 0) return undefined;
  const by = standing.find(({ login }) => !principals.includes(login));
  const whom = `${series(principals.map(mention))}, for whom an agent proposed this`;
  return by
    ? { by, result: result("second-human", "pass", `${mention(by.login)} approved, and is not ${whom}.`) }
    : {
        result: result("second-human", "inconclusive", `Needs a person with write access besides ${whom}.`, {
          hint: "Ask anyone else who can write here to approve. They need no role.",
        }),
      };
}

/** Records are the author's own word, which is safe here: naming someone only ever adds a requirement. */
function principalsOf({ base, changes }: Proposal, facts: PullRequestFacts): string[] {
  const byBot = facts.requested === true || (facts.author && isBot(facts.author, base.config, facts));
  if (!byBot) return [];
  const proposers = [
    ...changes.controls.flatMap(({ after }) => versionsOf(after).map(({ record }) => record.proposed_by)),
    ...changes.incidents.flatMap(({ before, after }) =>
      (after?.record.fixes.slice(before?.record.fixes.length) ?? []).map((fix) => fix.proposed_by),
    ),
  ];
  const recorded = proposers.flatMap((proposer) => proposer?.on_behalf_of ?? []);
  return resolveNames([...facts.onBehalfOf.map(({ login }) => login), ...recorded], base.config);
}

function openSeats({ seats, filled }: Seating): Seat[] {
  return seats.filter((_, index) => !filled[index]);
}

/** The seats of several requirements, less those that whoever fills another seat would fill too. */
function fewestSeats(requirements: Seat[][]): Seat[] {
  const breadth = (seats: Seat[]): number => seats.flatMap(({ names }) => names).length;
  const kept: Seat[] = [];
  for (const seats of requirements.toSorted((a, b) => b.length - a.length || breadth(a) - breadth(b))) {
    const covered = fillSeats(
      seats,
      [...kept.keys()],
      (index, seat) =>
        kept[index]?.role === seat.role && kept[index].names.every((name) => seat.names.includes(name)),
    );
    for (const seat of seats.filter((_, index) => covered[index] === undefined)) {
      // It takes the place of a wider seat, unless its people may be needed in another.
      const sharing = kept.filter(({ names }) => names.some((name) => seat.names.includes(name)));
      const [wider] = sharing;
      const narrows =
        seats.length === 1 &&
        sharing.length === 1 &&
        wider?.role === seat.role &&
        seat.names.every((name) => wider.names.includes(name));
      if (narrows) kept[kept.indexOf(wider)] = seat;
      else kept.push(seat);
    }
  }
  return kept;
}

function reviewersFor(
  asked: string[],
  config: Config,
  facts: PullRequestFacts,
  approvers: Approver[],
): GateResult["reviewers"] {
  const useless = [
    ...authorsOf(facts),
    ...resolveNames(config.roles.bots, config),
    ...approvers.filter(({ barred }) => barred === undefined).map(({ login }) => login),
  ];
  // They have answered, and the next move is the author's. Asking their team would ask them too.
  const waiting = approvers.filter(({ objection }) => objection === "current");
  const names = unique(asked).filter(
    (name) =>
      !isUnmapped(name) &&
      !useless.includes(name) &&
      facts.canWrite[name] !== false &&
      !waiting.some(({ login }) => isAmong(login, [name], facts)),
  );
  return { users: names.filter((name) => !isTeam(name)), teams: names.filter(isTeam) };
}

function describeSeats(seats: Seat[]): string {
  return series(
    seats.map(({ role, names, administrators }, index) => {
      const again = seats
        .slice(0, index)
        .some((seat) => seat.role === role && seat.names.join() === names.join());
      const people = [
        ...names.map(mention),
        ...(administrators ? ["an administrator of the repository"] : []),
      ];
      const who = people.length > 0 ? ` (${series(people, "or")})` : "";
      const article = role === "owner" ? "the" : "a";
      return `${again ? "a second" : article} ${role}${who}`;
    }),
  );
}

function describeSubjects({ subjects, seats, instead }: Requirement): string {
  const more = subjects.length - MAX_SUBJECTS;
  const listed = more > 0 ? [...subjects.slice(0, MAX_SUBJECTS), count(more, "other")] : subjects;
  return `For ${series(listed)}${seats.length > 1 ? `, ${seats.length} different people` : ""}${instead ? `, ${instead}` : ""}`;
}

function describeOffline(requirement: Requirement, config: Config): Result {
  const { seats } = requirement;
  const reason = `${describeSubjects(requirement)}: ${describeSeats(seats)}.`;
  return result("requirement", "skipped", reason, {
    hint: config.approvals.solo ? undefined : obstacleTo(seats, seats, config),
  });
}

function describeSeating(seating: Seating, config: Config, facts: PullRequestFacts): Result {
  const open = openSeats(seating);
  const parts = seating.seats.flatMap(({ role }, index) => {
    const approver = seating.filled[index];
    return approver ? [`${mention(approver.login)} approved as ${role}`] : [];
  });
  if (open.length > 0) parts.push(`waiting for ${describeSeats(open)}`);
  const reason = `${describeSubjects(seating)}: ${parts.join("; ")}.`;
  if (open.length === 0) return result("requirement", "pass", reason);
  const hint = open.some(({ administrators }) => administrators)
    ? "The people whom the base branch names cannot fill these roles, so the repository's administrators may."
    : obstacleTo(seating.seats, open, config, facts);
  return result("requirement", "inconclusive", reason, { hint });
}

function describeObjection({ login }: Approver): Result {
  return result(
    "objection",
    "inconclusive",
    `${mention(login)} requests changes, and holds a role that this needs.`,
    {
      hint: "It stands until they approve, or their review is dismissed. They are asked again after a push.",
    },
  );
}

function describeUncounted({ login, barred }: Approver): Result {
  const why = barred ?? "they hold no role that is still open";
  return result("not-counted", "skipped", `${mention(login)} does not count: ${why}.`);
}
