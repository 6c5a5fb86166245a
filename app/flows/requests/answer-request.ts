/** Answers what a person asked from GitHub's pages. The App and the Action both come through here. */
import { hintOf, messageOf, ThymusError } from "../../core/base/errors.ts";
import type { Instant } from "../../core/base/time.ts";
import { findSecrets } from "../../core/redaction/secrets.ts";
import { markedPasswordsIn } from "../../core/redaction/suspects.ts";
import { ROOT } from "../../core/records/files.ts";
import { ISSUE_FORM_PATH } from "../../core/records/layout.ts";
import { parseSnapshot } from "../../core/records/parse-snapshot.ts";
import type { WebRequest } from "../../core/requests/request.ts";
import type { Connection } from "../../github/connect.ts";
import { GitHubError, RateLimitError } from "../../github/errors.ts";
import { loadCanWrite } from "../../github/pull-request-facts.ts";
import { webUrlOf } from "../../github/remote-url.ts";
import { ensureAnswer, isAnswered } from "../../github/threads.ts";
import {
  renderFailure,
  renderHelp,
  renderNoAccess,
  renderProblem,
  SECRET_WARNING,
} from "../../report/answers.ts";
import { projectsOnGitHub } from "../projects/project-reader.ts";
import { gatherCentral } from "../gate/gather-central.ts";
import { governedReader } from "../gate/gather-change.ts";
import { HISTORY_PATHS } from "../history/load-revisions.ts";
import { moveRollout } from "./move-rollout.ts";
import { proposePause } from "./propose-pause.ts";
import type { RequestAnswer } from "./propose-requested.ts";
import { recordIssue } from "./record-issue.ts";

/**
 * Does what was asked if the sender may write, and answers in a comment. Safe to repeat. Undefined when it is answered
 * already, or the repository does not use thymus. When GitHub fails, it says so there too, and throws.
 */
export async function answerRequest(
  connection: Connection,
  request: WebRequest,
  now: Instant,
): Promise<RequestAnswer | undefined> {
  const { id, sender, thread, wish } = request;
  if (await isAnswered(connection, thread.number, id)) return undefined;
  const post = (key: string, text: string): Promise<void> => {
    const hasSecret =
      wish.verb === "record" &&
      [findSecrets, markedPasswordsIn].some((find) => find(wish.issue.body).length > 0);
    const paragraphs = [`@${sender.login}`, ...(hasSecret ? [SECRET_WARNING] : []), text];
    return ensureAnswer(connection, thread.number, key, paragraphs.join("\n\n"));
  };

  let answer: RequestAnswer | undefined;
  try {
    answer = await act(connection, request, now);
  } catch (thrown) {
    // One more request would only prolong the limit.
    if (thrown instanceof RateLimitError) throw thrown;
    if (!(thrown instanceof ThymusError) || thrown instanceof GitHubError) {
      const hint = hintOf(thrown);
      await post(`${id} failed`, renderFailure({ message: messageOf(thrown), hint }, wish));
      throw thrown;
    }
    answer = { text: renderProblem(thrown) };
  }
  if (answer) await post(id, answer.text);
  return answer;
}

async function act(
  connection: Connection,
  request: WebRequest,
  now: Instant,
): Promise<RequestAnswer | undefined> {
  const { repository, forge } = connection;
  const { sender, wish } = request;
  const base = await forge.defaultBranch();
  const tip = await forge.branchTip(base);
  if (tip === undefined || (await repository.listFiles(tip, [ROOT])).size === 0) return undefined;
  if (!(await loadCanWrite(connection, sender.login))) return { text: renderNoAccess(wish) };

  if (wish.verb === "help") {
    const { controls } = parseSnapshot(await repository.readFiles(tip, HISTORY_PATHS));
    const form = `${webUrlOf(connection)}/issues/new?template=${ISSUE_FORM_PATH.split("/").at(-1)}`;
    return { text: renderHelp([...controls.values()], form, wish.mistake) };
  }
  const own = parseSnapshot(await governedReader(repository)(tip));
  const central = await gatherCentral(forge, own, now);
  const snapshot = { ...own, central };
  const asked = {
    ...connection,
    request,
    base,
    tip,
    snapshot,
    central,
    projects: projectsOnGitHub(forge),
    now,
  };
  if (wish.verb === "pause") return proposePause(asked, wish);
  return wish.verb === "record" ? recordIssue(asked, wish) : moveRollout(asked, wish);
}
