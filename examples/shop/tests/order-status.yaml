name: the customer learns where their order is
tools:
  lookup_order: {returns: {id: "1007", item: armchair, status: shipped, expected_delivery: 2030-03-12}}
turns:
  - customer: Where is order 1007?
    model:
      - start: order-status
      - {call: lookup_order, args: {order_number: "1007"}}
      - say: Your armchair has shipped, and should arrive on 12 March.
      - done: true
    expect: {called: [lookup_order], replies: 1, procedure: null}
