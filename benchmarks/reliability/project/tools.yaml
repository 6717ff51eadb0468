# The harness adds the tools and the procedure of side_by_side/sop, whose refund is idempotent. This write is not.
send_voucher:
  description: Send a voucher.
  parameters: {order_number: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${MOCK_URL}/tools/send_voucher"}
  with: {order_number: "{{ customer.order }}", amount: "{{ customer.owed }}"}
  limit:
    amount:
      - {max: 100, per: "{{ customer.id }}"}
      - {max: 50, above: approval}
