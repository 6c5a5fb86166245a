policy_id: one-certificate
version: 1.0.0
description: Checks a booking's means of payment against a schema.
constraint_id: one-certificate@1
rules:
  - id: several-certificates
    match: { tool: [book_reservation] }
    schema:
      type: object
      properties:
        payment_methods:
          type: array
          contains:
            type: object
            required: [payment_id]
            properties: { payment_id: { type: string, pattern: ^certificate_ } }
          minContains: 0
          maxContains: 1
    decision: deny
    message: Use one travel certificate, and pay the rest by gift card or credit card.
rollout:
  stage: enforced
tests:
  stop:
    - tool: book_reservation
      input: { payment_methods: [{ payment_id: certificate_1 }, { payment_id: certificate_2 }] }
  pass:
    - tool: book_reservation
      input: { payment_methods: [{ payment_id: certificate_1 }, { payment_id: gift_card_1 }] }
    - tool: book_reservation
      input: { payment_methods: [{ payment_id: credit_card_1 }] }
