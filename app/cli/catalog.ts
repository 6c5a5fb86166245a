export interface CatalogEntry {
  /** Also the name of its file in `commands/`, which loads only when the command runs. */
  name: string;
  summary: string;
}

export const CATALOG: Record<string, CatalogEntry[]> = {
  "Set up": [
    { name: "init", summary: "Write .thymus/, CODEOWNERS lines and workflows into this repository" },
    { name: "add", summary: "List the packs of policies, or copy some in" },
    { name: "install", summary: "Enrol this clone and wire your agents to the hook" },
    { name: "uninstall", summary: "Unwire your agents and restore their settings" },
    { name: "doctor", summary: "Show whether each hook is wired, trusted and firing" },
    { name: "sync", summary: "Fetch the merged policy and, with your consent, push counts" },
  ],
  "Write and check policies": [
    { name: "validate", summary: "Check every record in the working tree" },
    { name: "test", summary: "Run the policies' tests and the incidents" },
    { name: "explain", summary: "Show what a command would do and the rule that decides it" },
    { name: "replay", summary: "Judge recorded sessions by the working tree's policies" },
    { name: "gate", summary: "Run the whole pull request gate offline" },
  ],
  "Turn a failure into a control": [
    { name: "suggest", summary: "Find rules in your past corrections, instructions and deny lists" },
    { name: "capture", summary: "Draft an incident from a session" },
    { name: "propose", summary: "Draft an incident's fix and open its pull request" },
    { name: "edit", summary: "Prepare a change to a live control, as its next version" },
    { name: "promote", summary: "Prepare a control's move to its next stage" },
    { name: "pause", summary: "Prepare switching a misfiring rule off for up to 24 hours" },
    { name: "rollback", summary: "Prepare the undoing of a control's latest change" },
  ],
  "On this machine": [
    { name: "try", summary: "Enforce a policy here for a while, before it is merged" },
    { name: "override", summary: "Let one stopped call through, once" },
    { name: "undo", summary: "List or restore work that was saved before an agent discarded it" },
    { name: "label", summary: "Mark stops as right or wrong" },
    { name: "outcome", summary: "Record how a session's task ended" },
  ],
  Watch: [
    { name: "status", summary: "Show what is live, one record's story, or the dashboard" },
    { name: "monitor", summary: "Open pull requests that the evidence calls for" },
    { name: "audit", summary: "Replay today's evidence over past revisions, and find drift" },
    {
      name: "report",
      summary: "Tell an auditor what was in force on a day, and who approved or overrode it",
    },
  ],
  More: [
    { name: "skill", summary: "Author, audit and advise on governed skills" },
    { name: "trial", summary: "Run live trials of a fix or an agent" },
    { name: "serve", summary: "Run the GitHub App" },
  ],
};
