lookup_order:
  description: Find an order by its number or by the customer's email.
  parameters:
    order_number: {type: string, pattern: '^\d{4}$', optional: true}
    email: {type: string, format: email, optional: true}
  http: {method: GET, url: "${SHOP_URL}/orders"}
  expects: one

# Each write is tied to the order that was looked up, so the model cannot aim it at another.
issue_refund:
  description: Refund an order to its original payment method.
  parameters:
    order_id: {type: string}
    amount: {type: number}
  http: {method: POST, url: "${SHOP_URL}/refunds"}
  idempotent: true
  with:
    order_id: "{{ results.lookup_order.id }}"
    amount: "{{ results.lookup_order.total }}"
  limit:
    amount: {max: 400, above: approval}
  confirm: >-
    I can refund {{ money(args.amount) }} for the {{ results.lookup_order.item }} (order {{ args.order_id }})
    to the card you paid with. Shall I do that?

send_replacement:
  description: Send a new item in place of a damaged one.
  parameters:
    order_id: {type: string}
  http: {method: POST, url: "${SHOP_URL}/replacements"}
  idempotent: true
  with:
    order_id: "{{ results.lookup_order.id }}"
  confirm: >-
    I can send you a new {{ results.lookup_order.item }} for order {{ args.order_id }}, free of charge.
    Shall I do that?

cancel_order:
  description: Cancel an order that has not shipped.
  parameters:
    order_id: {type: string}
  http: {method: POST, url: "${SHOP_URL}/cancellations"}
  idempotent: true
  with:
    order_id: "{{ results.lookup_order.id }}"
  confirm: >-
    I can cancel order {{ args.order_id }} ({{ results.lookup_order.item }}), and you won't be charged.
    Shall I do that?
