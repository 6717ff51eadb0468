name: Change an order's address
trigger: the customer wants a pending order sent somewhere else
examples: [ship it to my new flat instead]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Get the whole new address. It may be the one in their profile or on another of their orders.
  - checkpoint: customer
  - {id: act, do: Change it with @modify_pending_order_address., many: true, otherwise: end}
  - {id: tell, do: Say where the order now goes.}
