policy_id: identify-first
version: 1.0.0
description: The shop's data tools wait until a look-up has found the customer.
constraint_id: identify-first@1
rules:
  - id: unidentified
    match:
      tool:
        - get_user_details
        - get_order_details
        - get_product_details
        - list_all_product_types
        - cancel_pending_order
        - modify_*
        - "*_delivered_order_items"
    requires:
      match: { tool: [find_user_id_by_*] }
      succeeded: true
    decision: deny
    message: Find the customer first, by e-mail address or by name and postcode, even if they give their id.
rollout:
  stage: enforced
tests:
  stop:
    - { tool: get_order_details, input: { order_id: "#W1" } }
    - sequence:
        - { tool: find_user_id_by_email, input: { email: customer@example.com }, succeeded: false }
        - { tool: cancel_pending_order, input: { order_id: "#W1" } }
  pass:
    - { tool: transfer_to_human_agents }
    - sequence:
        - { tool: find_user_id_by_email, input: { email: customer@example.com } }
        - { tool: cancel_pending_order, input: { order_id: "#W1" } }
