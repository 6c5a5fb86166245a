import { confirm, text } from "@clack/prompts";
import { Option } from "commander";
import { ThymusError } from "../../core/base/errors.ts";
import { type Stage, stage } from "../../core/records/fields.ts";
import { CONFIG_PATH } from "../../core/records/layout.ts";
import { initialise, isConfigured, isOnePerson } from "../../flows/setup/init.ts";
import { listPacks } from "../../flows/setup/packs.ts";
import { findRemote, projectOf } from "../../git/remote.ts";
import { findRoot } from "../../git/working-tree.ts";
import { renderNextSteps, renderSetUp, renderUpgrade } from "../../report/init.ts";
import { packsToOffer } from "../../report/packs.ts";
import { type Context, defineCommand } from "../command.ts";
import { isPerson } from "../person.ts";
import { answered } from "../prompts/answered.ts";
import { askRightStops } from "../propose/past-stops.ts";

interface Options {
  maintainer?: string[];
  security?: string[];
  solo?: boolean;
  stage: Stage;
  upgrade?: boolean;
  github: boolean;
  extends?: string;
}

const OFFER_SOLO =
  "Use solo mode? Without it, a change to config needs a second person, and you could approve none of your own.";

export const command = defineCommand<Options>({
  configure(init) {
    init
      .option("--maintainer <login...>", "who approves changes: logins, or teams as org/team")
      .option("--security <login...>", "who also approves whatever may loosen (default: the maintainers)")
      .option("--solo", "one person fills every role, and approves by comment")
      .addOption(
        new Option("--stage <stage>", "the starter policies' stage")
          .choices(stage.options)
          .default("enforced"),
      )
      .addOption(
        new Option(
          "--extends <source>",
          "follow a central repository, with no copy of the starters that it shares",
        ).conflicts("upgrade"),
      )
      .option("--no-github", "write only .thymus/, with no workflows, Actions or CODEOWNERS")
      .option(
        "--upgrade",
        "write the next step of an upgrade to this release, and list the verdicts that flip",
      );
  },
  examples: [
    "thymus init --solo --maintainer your-login",
    "thymus init --maintainer example-org/platform --security example-org/security --stage shadow",
    "thymus init --no-github",
    "thymus init --extends example-org/policies --maintainer example-org/api-owners",
    "thymus init --upgrade",
  ],

  async run(context, options) {
    const root = await findRoot(context.cwd);
    const { security = [], solo = false, upgrade = false } = options;
    const configured = await isConfigured(root);
    if (configured && (options.maintainer ?? options.security ?? options.solo)) {
      context.notify(`${CONFIG_PATH} exists and is kept as it is. Change roles there.`);
    }
    const maintainers =
      options.maintainer ?? (configured || upgrade ? [] : await findMaintainers(context, root, solo));
    const isAlone = !configured && isOnePerson([...maintainers, ...security]);
    const asks = context.interactive && !configured && !upgrade;
    const done = await initialise(root, {
      maintainers,
      security,
      solo: solo || (isAlone && (await chooseSolo(context))),
      stage: options.stage,
      upgrade,
      extends: options.extends,
      github: options.github && (!asks || (await chooseGitHub(root))),
      askRightStops: context.interactive && isPerson(context) ? askRightStops : undefined,
      env: context.env,
      now: context.now,
    });
    const json = { written: done.written, flips: done.flips, central: done.following };
    if (upgrade) {
      const edited = done.edited.map(({ path }) => path);
      const refused = done.refused.map(({ file, call, key }) => ({ control: key, file, call }));
      return {
        exit: 0,
        json: { ...json, finished: !done.olderJudge, edited, refused },
        text: renderUpgrade(done),
      };
    }
    const offered = packsToOffer(await listPacks(root, done.snapshot));
    const setUp = renderSetUp(done);
    if (asks) context.notify(`\n${setUp}\n`);
    const installed = asks && (await offerInstall(context));
    const next = renderNextSteps(done, { offered, installed });
    return { exit: 0, json, text: `${asks ? "" : `${setUp}\n`}\n${next}`.trimEnd() };
  },
});

async function chooseGitHub(root: string): Promise<boolean> {
  const initialValue = /github/i.test((await findRemote(root))?.url ?? "");
  return answered(
    confirm({ message: "Add the workflows that check pull requests on GitHub?", initialValue }),
  );
}

/** The files are written by now, so neither a refusal nor a failure here undoes `init`. */
async function offerInstall(context: Context): Promise<boolean> {
  if ((await confirm({ message: "Wire the agents on this machine to the hook now?" })) !== true) return false;
  const { command: install } = await import("./install.ts");
  try {
    context.notify((await install.run(context, {})).text);
    return true;
  } catch (thrown) {
    if (!(thrown instanceof ThymusError)) throw thrown;
    context.notify(`${thrown.message} ${thrown.hint}`);
    return false;
  }
}

/** One person cannot approve their own changes otherwise, nor the change that would turn solo mode on. */
async function chooseSolo(context: Context): Promise<boolean> {
  if (context.interactive) return answered(confirm({ message: OFFER_SOLO }));
  context.notify(
    "Using solo mode, since one person holds every role. A team needs a second person, named with --security.",
  );
  return true;
}

/** A solo maintainer's repository is most often their own. An organisation's owner is no person, so it is never assumed. */
async function findMaintainers(context: Context, root: string, solo: boolean): Promise<string[]> {
  const remote = await findRemote(root);
  const hosted = remote && /^(https?|ssh):\/\/|^[^/]+@/.test(remote.url);
  const owner = hosted && solo ? projectOf(remote.url).split("/")[0] : undefined;
  if (!context.interactive) {
    if (owner) context.notify(`Taking ${owner}, the remote's owner, as the maintainer.`);
    return owner ? [owner] : [];
  }
  const answer = await answered(
    text({
      message: "Who approves changes? GitHub logins, or teams as org/team",
      initialValue: owner,
    }),
  );
  return answer ? [answer] : [];
}
