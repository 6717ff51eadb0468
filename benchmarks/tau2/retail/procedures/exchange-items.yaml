name: Exchange items
trigger: the customer wants other options for items that have been delivered
examples: [the boots arrived but I need a bigger size]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Look the products up, and agree on an available item of the same product for each. An order allows one exchange or
      return, so ask whether these are all the items. Give the difference in price, and ask which saved method pays or
      receives it.
  - checkpoint: customer
  - {id: act, do: Exchange all of an order's items in one call of @exchange_delivered_order_items., many: true, otherwise: end}
  - {id: tell, do: Say that an email will explain how to send the items back and that no new order is needed.}
