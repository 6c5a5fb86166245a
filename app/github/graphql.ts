import type { Api } from "./client.ts";
import { ask, unless, type Permission } from "./errors.ts";

export interface Query {
  doing: string;
  needs: Permission;
  /** Takes `$owner` and `$repo`, and selects from `repository`. */
  text: string;
  variables?: Record<string, unknown>;
}

/** The `repository` of the answer. Undefined where the server has no GraphQL. */
export async function queryRepository<T>({ octokit, name }: Api, query: Query): Promise<T | undefined> {
  const request = async (): Promise<T> => {
    try {
      return (await octokit.graphql<{ repository: T }>(query.text, { ...name, ...query.variables }))
        .repository;
    } catch (thrown) {
      // A path that a commit lacks comes as a null and an error, beside the rest of the answer.
      const { data, errors } = thrown as { data?: { repository?: T }; errors?: { type?: string }[] };
      if (data?.repository && errors?.every(({ type }) => type === "NOT_FOUND")) return data.repository;
      throw thrown;
    }
  };
  return unless([404], ask(query.doing, query.needs, request));
}
