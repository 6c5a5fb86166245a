import { ThymusError } from "../../core/base/errors.ts";
import { asObject, parseJson } from "../../core/base/json.ts";
import { shellQuote } from "../../core/base/words.ts";
import type { Call } from "../../core/effects/call.ts";
import { isStop } from "../../core/policy/verdict.ts";
import { ROOT } from "../../core/records/files.ts";
import { explainCall } from "../../flows/replay/explain.ts";
import { loadStartersBeforeInit } from "../../flows/setup/starters.ts";
import { explanationJson, renderExplanation } from "../../report/explanation.ts";
import { defineCommand } from "../command.ts";

export const command = defineCommand<{ tool?: string }, [string[]]>({
  configure: (command) =>
    command
      .argument("<command...>", "shell text, in quotes or after --. It is read and never run")
      .option("--tool <name>", "judge a call to this tool; the argument is then its input, as JSON"),
  examples: [
    "thymus explain 'cd api && git push -uf origin main'",
    "thymus explain -- rm -rf ../cache",
    `thymus explain --tool read_file '{"path": ".env"}'`,
  ],
  async run(context, { tool }, words) {
    const call = callFromWords(tool, words);
    const starters = await loadStartersBeforeInit(context.cwd);
    if (starters) {
      context.notify(
        `There is no ${ROOT}/ here, so this is what the starter policies would say, and a pass exits 2. "thymus init" adds them.`,
      );
    }
    const explanation = explainCall(call, context, starters);
    // A job that asks in the wrong folder must not pass.
    const withoutStop = starters ? 2 : 0;
    return {
      exit: isStop(explanation.verdict.decision) ? 1 : withoutStop,
      json: explanationJson(explanation),
      text: renderExplanation(explanation),
    };
  },
});

function callFromWords(tool: string | undefined, words: string[]): Call {
  // Several words have been through the user's shell already.
  const text = words.length === 1 ? words.join("") : words.map(shellQuote).join(" ");
  if (tool === undefined) return { tool: "shell", input: { command: text } };
  const input = asObject(parseJson(text));
  if (!input)
    throw new ThymusError("The tool's input is not a JSON object.", `Quote it, as in '{"path": ".env"}'.`);
  return { tool, input };
}
