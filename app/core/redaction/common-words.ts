/** Words that tell nothing of a project or a person, and that a rule written later may well name. */
const GROUPS = [
  // Folders and files of systems and projects.
  `home dev root users usr local bin sbin lib etc var opt tmp temp private folders null stdin stdout stderr tty proc sys
   mnt log logs run share library application support desktop documents downloads repo src source app apps pkg packages
   cmd internal test tests spec docs doc scripts tools config settings data db migrations generated public assets build
   dist out target vendor node modules venv cache coverage package lock readme index init license changelog makefile
   dockerfile compose workflows hooks skills plans projects memory worktrees backup secrets credentials key token`,
  // Git, and the stages of a service.
  `git origin upstream main master develop trunk head refs heads tags remotes objects name email core global release feature fix hotfix latest
   prod production staging default all true false yes none`,
  "http https ssh www com org net localhost github gitlab api repos pulls issues get post put patch",
  // Variables, and the agents that they move.
  "path pwd tmpdir user dir work tree xdg state claude codex copilot gemini cli cursor thymus",
  `select insert update delete drop alter create truncate grant revoke table database schema view column from into
   where set values and not exists cascade join limit with`,
  // What a place and a fact are written with.
  "file directory absent changes untracked commit commits stash worktree too only own others unknown redacted",
];

export const COMMON_WORDS: ReadonlySet<string> = new Set(GROUPS.join(" ").split(/\s+/));
