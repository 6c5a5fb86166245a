/** A model that follows a script, served on loopback in all four vendors' APIs. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { replyFor, type Turn } from "./model-replies.ts";

/** Turns in order, or a function of the request's body, for a model that reacts to what it is told. */
export type Script = Turn[] | ((request: string) => Turn | undefined);

export interface ScriptedModel {
  url: string;
  /** Replace it to start another scenario. Once it runs out, the model says "Done." */
  script: Script;
  /** The bodies of the requests that offered tools: everything that the model was told. */
  requests: string[];
}

/** With `toolless`, the script also answers requests that offer no tools. */
export async function useScriptedModel(
  script: Script = [],
  { toolless = false } = {},
): Promise<ScriptedModel> {
  const model: ScriptedModel = { url: "", script, requests: [] };
  let served = 0;

  const server = createServer(async (request, response) => {
    const url = request.url ?? "";
    const raw = await text(request);
    const sendJson = (value: object) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    if (request.method !== "POST" || /count_?tokens/i.test(url)) {
      return sendJson({ input_tokens: 1, totalTokens: 1, data: [], models: [] });
    }

    const body = JSON.parse(raw);
    // A request without tools is the client's own errand, such as naming the session.
    const offersTools =
      body.tools?.length > 0 || (Array.isArray(body.input) && body.input.some((item) => item.tools));
    const isScripted = offersTools || toolless;
    if (isScripted) model.requests.push(raw);
    const nextTurn = () => (Array.isArray(model.script) ? model.script.shift() : model.script(raw));
    const turn = isScripted ? nextTurn() : undefined;
    const { events, whole } = replyFor(url, turn ?? "Done.", String(++served), body.model);
    if (whole && !body.stream && !url.includes("streamGenerateContent")) return sendJson(whole);

    response.setHeader("content-type", "text/event-stream");
    for (const event of events) {
      if (event !== "[DONE]" && "type" in event) response.write(`event: ${event.type}\n`);
      response.write(`data: ${event === "[DONE]" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}` });
}
