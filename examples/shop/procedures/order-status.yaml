name: Order status
description: Tell the customer where an order is.
trigger: the customer asks where their order is or when it will arrive
examples:
  - where is my order
  - has my package shipped yet
  - when will it get here
  - I'd like to track my delivery
  - any update on my purchase?
  - my parcel still hasn't come
  - what's the status of my order
  - is it on its way
procedure:
  main:
    - id: find-order
      do: Ask for the order number or the email they ordered with, and find the order with @lookup_order.
      on_empty: Say that no order was found, and ask them to check the number.
    - id: tell
      do: Tell the customer the status of the order and its delivery date.
