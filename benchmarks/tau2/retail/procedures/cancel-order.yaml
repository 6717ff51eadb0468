name: Cancel an order
trigger: the customer wants to cancel an order that has not been sent
examples: [I ordered this by accident, call off my order]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Only a whole pending order can be cancelled. Ask whether it is no longer needed or was ordered by mistake. No other
      reason is accepted.
  - checkpoint: customer
  - {id: act, do: Cancel it with @cancel_pending_order., many: true, otherwise: end}
  - {id: tell, do: Say that a gift card is refunded at once and any other method in 5 to 7 business days.}
