name: Return an item
description: Take a request to send something back.
trigger: the customer wants to return an item
examples:
  - I'd like to send this back
  - the shoes don't fit, can I return them
  - how do I make a return
  - I changed my mind about my order
procedure:
  main:
    - id: order
      do: Ask for the order number.
      collect:
        order_number: {type: string, description: The number on the receipt}
    - id: condition
      do: Ask whether the item is unused or used.
      collect:
        condition: {type: string, enum: [unused, used]}
    # A rule is decided in code, so no customer can talk the model past it.
    - decide:
        - if: {rule: condition == "used"}
          then: [{goto: ask-staff}]
    - checkpoint: customer
    - note: "Wants to return order {{ order_number }}, unused."
    - say: "I have noted the return of order {{ order_number }}. Please bring the item to any of our shops."

  ask-staff:
    - say: A colleague has to decide about a used item.
    - escalate: {team: returns, reason: The item has been used.}
