/** Plain data, which the hook's build works out ahead of time. */
import { HANDLER_GROUPS } from "./handlers.ts";

/** Where the handler of each `program` or `program subcommand` is in `HANDLER_GROUPS`. */
export const HANDLER_INDEX: Record<string, number> = Object.fromEntries(
  HANDLER_GROUPS.flatMap((group, at) => Object.keys(group()).map((name) => [name, at])),
);
