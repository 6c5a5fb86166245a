/** Seats that waiting will not fill: who then stands in, or else what must be done. */
import { unique } from "../../base/collections.ts";
import { series } from "../../base/words.ts";
import type { Config } from "../../records/config.ts";
import type { PullRequestFacts } from "../pull-request.ts";
import { authorsOf, hiddenBots } from "./approvers.ts";
import { hiddenTeams, isAmong, isUnmapped, loginsIn, mention, resolveNames } from "./people.ts";
import type { Requirement, Seat } from "./requirements.ts";
import { fillSeats } from "./seating.ts";

const WAY_OUT =
  "A change to config and CODEOWNERS alone can fix that, and the repository's administrators may approve it.";

/** Says why someone could approve no pull request here. Undefined if they could, or their access is not known. */
function unfitness(login: string, config: Config, facts: PullRequestFacts): string | undefined {
  if (facts.canWrite[login] === false) return "has no write access";
  return isAmong(login, resolveNames(config.roles.bots, config), facts) ? "is a bot" : undefined;
}

/** Says why none of a seat's people can approve. Undefined if one can, or may be able to. */
function whyNobody(
  { names }: Seat,
  facts: PullRequestFacts,
  whyNot: (login: string) => string | undefined,
): string | undefined {
  const logins = loginsIn(names, facts);
  const isKnown = hiddenTeams(names, facts).length === 0 && !names.some(isUnmapped);
  if (!isKnown || !logins.every(whyNot)) return undefined;
  if (logins.length === 0) return `nobody is in ${series(names.map(mention), "or")}`;
  return series(logins.map((login) => `${mention(login)} ${whyNot(login)}`));
}

/**
 * Gives a seat to its deputies when none of its own people can approve. Being named in a commit does not do that,
 * since anyone can write any name there, and could so choose their own reviewers.
 */
export function withDeputies(requirement: Requirement, config: Config, facts: PullRequestFacts): Requirement {
  const whyNot = (login: string): string | undefined =>
    login === facts.author?.login.toLowerCase() ? "proposed this" : unfitness(login, config, facts);
  const [seat] = requirement.seats;
  const why = seat?.deputies?.length ? whyNobody(seat, facts, whyNot) : undefined;
  if (!seat?.deputies || !why) return requirement;
  const whose = seat.role === "owner" ? "its owner" : "its code owners";
  return {
    ...requirement,
    seats: [{ role: "maintainer", names: seat.deputies }],
    instead: `in place of ${whose}, since ${why}`,
  };
}

/** Opens the seats to administrators when the people named could not fill them, whoever proposed the change. */
export function withAdministrators(
  requirement: Requirement,
  config: Config,
  facts: PullRequestFacts,
): Requirement {
  const { seats } = requirement;
  if (hiddenBots(config, facts).length === 0 && canBeFilled(seats, config, facts)) return requirement;
  return { ...requirement, seats: seats.map((seat) => ({ ...seat, administrators: true })) };
}

function canBeFilled(seats: Seat[], config: Config, facts: PullRequestFacts, barred: string[] = []): boolean {
  const named = seats.flatMap(({ names }) => names);
  const able = loginsIn(named, facts).filter(
    (login) => !barred.includes(login) && !unfitness(login, config, facts),
  );
  return fillSeats(seats, able, (login, { names }) => isAmong(login, names, facts)).every(Boolean);
}

/** Says why waiting for the `open` ones of these seats may not be enough, and what to do. */
export function obstacleTo(
  seats: Seat[],
  open: Seat[],
  config: Config,
  facts?: PullRequestFacts,
): string | undefined {
  const { solo } = config.approvals;
  const vacant = open.find(({ names }) => names.length === 0);
  if (vacant) {
    const where = vacant.role === "maintainer" ? "CODEOWNERS or roles.maintainers" : "roles.security";
    return solo ? undefined : `The base branch names no ${vacant.role} in ${where}. ${WAY_OUT}`;
  }
  const names = unique(open.flatMap((seat) => seat.names));
  const hidden = facts ? [...hiddenTeams(names, facts), ...hiddenBots(config, facts)] : [];
  if (hidden.length > 0) {
    return `thymus cannot see who is in ${series(hidden.map(mention))}. Give the App or token read access to the organisation's members, or correct the name, or name people instead. ${WAY_OUT}`;
  }
  const unmapped = names.filter(isUnmapped);
  if (unmapped.length > 0)
    return `Map ${series(unmapped)} to a login under identities in the base's config. ${WAY_OUT}`;
  if (!facts) return undefined;

  for (const seat of open) {
    const why = whyNobody(seat, facts, (login) => unfitness(login, config, facts));
    if (!why) continue;
    return seat.role === "named reviewer"
      ? `Waiting will not help, since ${why}. Give them write access, or take them out of "reviewed_by".`
      : `Waiting will not help, since ${why}. Give them write access, or name someone who has it. ${WAY_OUT}`;
  }
  if (!canBeFilled(seats, config, facts)) {
    return `The base branch names too few people for that. Name another under "roles", or set approvals.solo to true. ${WAY_OUT}`;
  }
  const authors = solo || open[0]?.role === "person on call" ? [] : authorsOf(facts);
  if (canBeFilled(seats, config, facts, authors)) return undefined;
  const barred = series(
    loginsIn(names, facts)
      .filter((login) => authors.includes(login))
      .map(mention),
  );
  const stuck = `That takes ${barred}, who proposed or wrote part of this change, and authors never count.`;
  if (open[0]?.role === "named reviewer") return `${stuck} Take them out of "reviewed_by".`;
  return `${stuck} Someone else must propose it, in commits of their own.`;
}
