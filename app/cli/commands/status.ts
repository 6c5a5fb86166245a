import path from "node:path";
import { ThymusError } from "../../core/base/errors.ts";
import { count } from "../../core/base/words.ts";
import type { Rule } from "../../core/records/rule.ts";
import { evaluateDashboard } from "../../core/status/detail.ts";
import { findRecord } from "../../core/status/evaluate.ts";
import { loadStatus } from "../../flows/status/status.ts";
import { writeDashboard } from "../../flows/status/write-dashboard.ts";
import { plainText } from "../../report/diagnostics.ts";
import { renderRecordStatus, renderStatus } from "../../report/status.ts";
import { defineCommand } from "../command.ts";

interface Options {
  html?: string;
  offline?: boolean;
}

export const command = defineCommand<Options, [id: string | undefined]>({
  configure: (status) =>
    status
      .argument("[id]", "a control or an incident, to tell its story")
      .option("--html <dir>", "write the dashboard, a static site, into this folder")
      .option("--offline", "use what was last fetched"),
  examples: ["thymus status", "thymus status no-force-push", "thymus status --html site"],
  async run(context, { html, offline = false }, id) {
    if (id !== undefined && html !== undefined)
      throw new ThymusError(
        "--html takes no record.",
        "Leave the id out: the dashboard has a page for each.",
      );
    if (html?.trim() === "") throw new ThymusError("--html needs a folder.", "Name one, as in --html site.");
    const { overview, input, url, machine } = await loadStatus({
      ...context,
      offline,
      publish: html !== undefined,
    });
    const { notices } = overview;
    if (id !== undefined) {
      const record = findRecord(overview, input.events, id);
      const rulesOf = (key: string): Rule[] => {
        const control = input.snapshot.controls.get(key) ?? input.snapshot.central?.controls.get(key);
        return control?.kind === "policy" ? control.record.rules : [];
      };
      return {
        exit: 0,
        json: { ...record, notices },
        text: renderRecordStatus(record, notices, context, rulesOf),
      };
    }
    if (html === undefined)
      return { exit: 0, json: { ...overview, machine }, text: renderStatus(overview, machine, context) };
    const dir = path.resolve(context.cwd, html);
    const written = writeDashboard(dir, evaluateDashboard(input, overview, url));
    const lines = [
      ...notices.map((notice) => `warning: ${notice}`),
      `Wrote ${count(written.length, "page")}. Open ${path.join(dir, "index.html")}.`,
    ];
    return { exit: 0, json: { dir, written, notices }, text: plainText(lines.join("\n")) };
  },
});
