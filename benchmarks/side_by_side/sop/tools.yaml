lookup_order:
  description: Find an order by its number.
  parameters: {order_number: {type: string}}
  http: {method: POST, url: "${MOCK_URL}/tools/lookup_order"}
  effect: read
issue_refund:
  description: Refund an order to the card that paid for it.
  parameters: {order_number: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${MOCK_URL}/tools/issue_refund"}
  idempotent: true
send_replacement:
  description: Send a new item.
  parameters: {order_number: {type: string}}
  http: {method: POST, url: "${MOCK_URL}/tools/send_replacement"}
