name: Change an order's payment
trigger: the customer wants to pay for a pending order in another way
examples: [put that order on my gift card]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Ask which one other saved method should pay. A gift card must cover the whole order.
  - checkpoint: customer
  - {id: act, do: Change it with @modify_pending_order_payment., many: true, otherwise: end}
  - {id: tell, do: Say that the first method is refunded at once if it is a gift card and otherwise in 5 to 7 business days.}
