/** A repository in memory that logs what it is asked, for tests of how much a flow reads. */
import { sha256 } from "../../app/core/base/digest.ts";
import { changedPaths, withEdits } from "../../app/core/records/files.ts";
import { textsOf } from "./records.ts";

const isBelow = (path, folder) => path === folder || path.startsWith(`${folder}/`);

export function memoryRepository() {
  const commits = new Map();
  const asked = [];
  const ancestry = (sha) => (sha ? [sha, ...ancestry(commits.get(sha).parent)] : []);
  const filesAt = (sha) => commits.get(sha)?.files ?? new Map();
  const select = (sha, paths) =>
    new Map([...filesAt(sha)].filter(([path]) => paths.some((each) => isBelow(path, each))));
  const answers = {
    resolve: (ref) => (commits.has(ref) ? ref : undefined),
    readFiles: select,
    listFiles: select,
    mergeBase: (a, b) => ancestry(a).find((sha) => ancestry(b).includes(sha)),
    mergeBases: (a, b) => [answers.mergeBase(a, b) ?? []].flat(),
    changedPaths: (base, head) => changedPaths(filesAt(answers.mergeBase(base, head)), filesAt(head)),
    firstParent: (sha) => commits.get(sha).parent,
    log: (tip, path, { since = -Infinity, limit } = {}) =>
      ancestry(tip)
        .filter((sha) =>
          changedPaths(filesAt(commits.get(sha).parent), filesAt(sha)).some((each) => isBelow(each, path)),
        )
        .map((sha) => ({
          sha,
          time: commits.get(sha).time,
          subject: "Revert",
          rebased: commits.get(sha).rebased,
        }))
        .filter(({ time }) => time >= since)
        .slice(0, limit),
  };
  const logged = Object.entries(answers).map(([name, answer]) => [
    name,
    async (...args) => {
      asked.push(name);
      return answer(...args);
    },
  ]);
  return {
    ...Object.fromEntries(logged),
    asked,
    commit(parent, contents, time = 0, rebased = false) {
      const sha = sha256(String(commits.size)).slice(0, 40);
      commits.set(sha, {
        parent,
        time,
        rebased,
        files: withEdits(filesAt(parent), new Map(Object.entries(textsOf(contents)))),
      });
      return sha;
    },
  };
}
