- name: an order that has not shipped is cancelled after a yes
  tools:
    lookup_order: {returns: {id: "1006", item: bookshelf, total: 159, status: processing}}
    cancel_order: {returns: {reference: CX-7001}}
  turns:
    - customer: Please cancel order 1006
      model:
        - start: cancel-order
        - {call: lookup_order, args: {order_number: "1006"}}
      expect: {status: awaiting_confirmation, called: [lookup_order], reply_contains: [bookshelf]}
    - customer: "Yes"
      model:
        - say: Your order is cancelled. The reference is CX-7001.
        - done: true
      expect: {called: [{tool: cancel_order, args: {order_id: "1006"}}], procedure: null}

- name: a shipped order is not cancelled, even if the model tries
  tools:
    lookup_order: {returns: {id: "1007", item: armchair, total: 380, status: shipped}}
  turns:
    - customer: Cancel 1007
      model:
        - start: cancel-order
        - {call: lookup_order, args: {order_number: "1007"}}
        - call: cancel_order
        - say: Sorry, an order can only be cancelled before it ships.
        - done: true
      expect: {called: [lookup_order], status: active, procedure: null}
