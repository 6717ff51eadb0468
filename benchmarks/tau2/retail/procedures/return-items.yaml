name: Return items
trigger: the customer wants to send back delivered items for a refund
examples: [I'd like to return the kettle]
procedure:
  - run: authenticate
  - id: find
    do: Find the order and its status with @get_order_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Agree on all the items to return, since an order allows one return or exchange. Ask whether the refund goes to the
      method that paid or to one of their gift cards.
  - checkpoint: customer
  - {id: act, do: Return all of an order's items in one call of @return_delivered_order_items., many: true, otherwise: end}
  - {id: tell, do: Give the amount and say that an email will explain how to send the items back.}
