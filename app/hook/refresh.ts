/** The process that the hook starts to fetch and compile. It needs YAML and zod, so it is a bundle of its own. */
import { messageOf } from "../core/base/errors.ts";
import { refreshPolicy } from "../flows/refresh-policy.ts";
import { cloneAt } from "../machine/clone.ts";

const [mode, state = "", root = "", gitDir = ""] = process.argv.slice(2);

refreshPolicy(cloneAt(state, { root, gitDir }), mode === "background" ? mode : "rebuild", Date.now()).catch(
  (thrown: unknown) => {
    console.error(messageOf(thrown));
    process.exitCode = 1;
  },
);
