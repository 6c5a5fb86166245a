policy_id: refunds
version: 1.0.0
constraint_id: refunds@1
context: Identify the customer before a refund.
rules:
  - id: identify-first
    match: { tool: refund }
    requires: { match: { tool: find_customer }, result: "customer_id: " }
    decision: deny
    message: Look the customer up first.
  - id: large
    match: { tool: refund }
    schema: { type: object, required: [amount], properties: { amount: { type: number, maximum: 500 } } }
    decision: ask
    message: A person approves refunds over 500.
rollout: { stage: enforced }
tests:
  stop:
    - { tool: refund, input: { amount: 40 } }
    - sequence:
        - { tool: find_customer, result: "customer_id: c-1" }
        - { tool: refund, input: { amount: 900 } }
  pass:
    - sequence:
        - { tool: find_customer, result: "customer_id: c-1" }
        - { tool: refund, input: { amount: 40 } }
