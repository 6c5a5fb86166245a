/** The process that the hook starts to fetch and compile. It needs YAML and zod, so it is a bundle of its own. */
import { messageOf } from "../core/base/errors.ts";
import { enrolTrusted } from "../flows/enforcement/enrol-trusted.ts";
import { refreshPolicy } from "../flows/enforcement/refresh-policy.ts";
import { shareCountsIfDue } from "../flows/evidence/share-counts.ts";
import { shareOverrides } from "../flows/evidence/share-overrides.ts";
import { NO_DIALOGS } from "../git/remote.ts";
import { cloneAt } from "../machine/clone.ts";

const [mode, state = "", root = "", gitDir = "", ...owners] = process.argv.slice(2);

// No person started this process, so nothing that it does may ask for one.
Object.assign(process.env, NO_DIALOGS);

async function refresh(): Promise<void> {
  const clone = cloneAt(state, { root, gitDir });
  if (mode === "enrol") return enrolTrusted(clone, owners, Date.now());
  const { error } = await refreshPolicy(clone, mode === "background" ? mode : "rebuild", Date.now());
  if (mode !== "background" || error) return;
  try {
    await shareOverrides(clone);
  } finally {
    await shareCountsIfDue(clone, Date.now());
  }
}

refresh().catch((thrown: unknown) => {
  console.error(messageOf(thrown));
  process.exitCode = 1;
});
