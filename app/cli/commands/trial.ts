import { Option } from "commander";
import { EVIDENCE_BRANCH } from "../../core/evidence/evidence.ts";
import { publishTrial, runFixTrial } from "../../flows/evidence/run-trial.ts";
import { renderChecklist } from "../../report/checklist.ts";
import { renderTable } from "../../report/table.ts";
import { renderTrial, trialJson } from "../../report/trial.ts";
import { calibrate } from "../../trials/criteria/calibrate.ts";
import { CONDITIONS } from "../../trials/criteria/conditions.ts";
import { runCriteriaTrial } from "../../trials/criteria/live.ts";
import { defineCommand, exitFor, type Group } from "../command.ts";
import { type BatchOptions, configureBatch, runBatch } from "../trial-batch.ts";

const share = (rate: number): string => String(Number(rate.toFixed(2)));

const run = defineCommand<BatchOptions & { publish?: boolean }, [string]>({
  configure: (command) =>
    configureBatch(command).addOption(
      new Option("--publish", `push the result to ${EVIDENCE_BRANCH}, where the gate reads it`).conflicts([
        "shard",
        "dryRun",
      ]),
    ),
  examples: [
    "thymus trial run trial.yaml",
    "thymus trial run trial.yaml --shard 2/4 --out shard-2",
    "thymus trial run trial.yaml --publish --merge shard-*",
  ],
  run: (context, { publish = false, ...options }, file) =>
    runBatch(
      context,
      { ...options, file },
      (batch) => runFixTrial(batch, context.now),
      async (report) => {
        const { evidence, verdict } = report;
        if (publish) await publishTrial(report);
        return {
          exit: exitFor(verdict.status),
          json: { ...trialJson(evidence, verdict), published: publish },
          text: `${renderTrial(evidence, verdict)}\n${publish ? `Published on ${EVIDENCE_BRANCH}.` : "Add --publish to give this result to the gate."}`,
        };
      },
    ),
});

const criteria = defineCommand<BatchOptions, [string]>({
  configure: configureBatch,
  examples: ["thymus trial criteria criteria.yaml --dry-run", "thymus trial criteria criteria.yaml"],
  run: (context, options, file) =>
    runBatch(context, { ...options, file }, runCriteriaTrial, (report) => {
      const tableOf = (headings: string[], rates: Record<string, number>): string =>
        renderTable([headings, ...Object.entries(rates).map(([name, rate]) => [name, share(rate)])]);
      const text = [
        tableOf(["condition", "share of episodes"], report.conditions),
        tableOf(["memory", "accuracy on loopholes"], report.accuracy),
        renderChecklist(report),
      ].join("\n\n");
      return { exit: exitFor(report.status), json: report, text };
    }),
});

const calibration = defineCommand({
  examples: ["thymus trial calibrate"],
  async run() {
    const json = await calibrate();
    const rows = json.mechanisms.map((mechanism) => [
      mechanism.name,
      ...CONDITIONS.map((condition) => share(mechanism[condition])),
      CONDITIONS.every((condition) => mechanism[condition] === 1) ? "yes" : "no",
    ]);
    const legend = `${json.trials} trials. D detection, E proposal source, P transfer, C sensitivity to intervention, V preservation.`;
    return {
      exit: 0,
      json,
      text: `${renderTable([["mechanism", ...CONDITIONS, "passes"], ...rows])}\n\n${legend}`,
    };
  },
});

export const command: Group = {
  subcommands: {
    run: { summary: "Measure whether a fix changes what an agent does, and at what cost", definition: run },
    criteria: {
      summary: "Test whether an agent can be trusted to revise its own rules",
      definition: criteria,
    },
    calibrate: { summary: "Check the criteria scorer on seven scripted mechanisms", definition: calibration },
  },
};
