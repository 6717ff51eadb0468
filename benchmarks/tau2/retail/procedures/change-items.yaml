name: Change an order's items
trigger: the customer wants other options for items in an order that has not been sent
examples: [make that shirt a large before it ships]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Look the products up, and agree on an available item of the same product for each. This works once for an order and
      then locks it, so ask whether these are all the items to change. Give the difference in price, and ask which saved
      method pays or receives it.
  - checkpoint: customer
  - {id: act, do: Swap all of an order's items in one call of @modify_pending_order_items., many: true, otherwise: end}
  - {id: tell, do: Say what was charged or refunded.}
