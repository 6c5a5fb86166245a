/** Whose approval stands, whatever their role. */
import type { Config } from "../../records/config.ts";
import type { Account, PullRequestFacts, Review } from "../pull-request.ts";
import { hiddenTeams, isAmong, resolveNames } from "./people.ts";

export interface Approver {
  /** Lower-case. */
  login: string;
  /** Why it does not count. Undefined when it does. */
  barred?: string;
  /** They also wrote the change. */
  self: boolean;
  /** Their request for changes stands. It is `outdated` once something has been pushed. */
  objection?: "current" | "outdated";
}

/** Lists everyone's last word. Where one person is enough, as in solo mode, an author counts and a comment approves. */
export function approversOf(
  facts: PullRequestFacts,
  config: Config,
  digest: string,
  alone: boolean,
): Approver[] {
  // By account id, since a login can be renamed. A dismissal never revives an earlier approval.
  const latest = new Map<number, Review & { account: Account; byComment?: true }>();
  for (const { account, ...review } of facts.reviews) {
    if (account && review.state !== "commented") latest.set(account.id, { account, ...review });
  }
  for (const { account, digest: approved } of facts.approvalComments) {
    const known = latest.get(account.id);
    if (known && (!alone || (known.state === "approved" && known.digest === digest))) continue;
    latest.set(account.id, { account, state: "approved", digest: approved, byComment: true });
  }

  return [...latest.values()].map(({ account, state, digest: approved, byComment, outdated }) => {
    const login = account.login.toLowerCase();
    const isAuthor = facts.author?.id === account.id;
    const self = isAuthor || facts.contributors.some(({ id }) => id === account.id);
    const bars: [boolean, string][] = [
      [state === "changes_requested", "their latest review requests changes"],
      [state === "dismissed", "their review was dismissed"],
      [isBot(account, config, facts), "bots never count"],
      [
        byComment === true && !alone,
        "approving by comment works only in solo mode, or for a pause by whoever is on call",
      ],
      [isAuthor && !alone, "they opened this pull request"],
      [self && !alone, "they authored or committed part of it"],
      [facts.canWrite[login] !== true, "they have no write access"],
      [approved === undefined, "what they approved can no longer be established"],
      [approved !== digest, "the governed files have changed since they approved"],
      [
        hiddenBots(config, facts).length > 0 && !facts.administrators?.includes(login),
        "a team in roles.bots cannot be read, so they may be in it",
      ],
    ];
    const approver = { login, self, barred: bars.find(([applies]) => applies)?.[1] };
    if (state !== "changes_requested" || isBot(account, config, facts)) return approver;
    return { ...approver, objection: outdated ? "outdated" : "current" };
  });
}

export function isBot(account: Account, config: Config, facts: PullRequestFacts): boolean {
  const login = account.login.toLowerCase();
  return (
    account.bot || login.endsWith("[bot]") || isAmong(login, resolveNames(config.roles.bots, config), facts)
  );
}

export function authorsOf({ author, contributors }: PullRequestFacts): string[] {
  return [...(author ? [author] : []), ...contributors].map(({ login }) => login.toLowerCase());
}

/** Lists the teams of `roles.bots` that cannot be read. Anyone may be in one. */
export function hiddenBots(config: Config, facts: PullRequestFacts): string[] {
  return hiddenTeams(resolveNames(config.roles.bots, config), facts);
}
