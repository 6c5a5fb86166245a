// A support agent's tool loop, guarded by the merged policy of the clone that it runs in.
// A list of calls stands in for the model, so that it runs with no key.
import { loadPolicy } from "thymus";

const tools = {
  find_customer: ({ email }) =>
    email === "customer@example.com" ? "customer_id: c-1042" : "No such customer.",
  refund: ({ amount }) => `Refunded ${amount}.`,
};

const proposed = [
  { tool: "refund", input: { order: "o-7", amount: 40 } },
  { tool: "find_customer", input: { email: "customer@example.com" } },
  { tool: "refund", input: { order: "o-7", amount: 900 } },
  { tool: "refund", input: { order: "o-7", amount: 40 } },
];

const policy = await loadPolicy();
const session = policy.startSession({ agent: "support-agent" });
console.log(`system: ${session.context}`);

for (const call of proposed) {
  const { decision, reason } = session.judge(call);
  // Nobody is there to answer an "ask", so it stops the call too. The reason goes back as the tool's result.
  if (decision === "deny" || decision === "ask") {
    console.log(`${decision}: ${reason}`);
    continue;
  }
  const result = tools[call.tool](call.input);
  session.record(call, { succeeded: true, result });
  console.log(`${decision}: ${result} ${reason}`.trimEnd());
}

console.log(`finish: ${session.finish().decision}`);
