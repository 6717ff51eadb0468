- name: a recent order is refunded after a yes
  now: 2030-03-10T12:00:00Z
  tools:
    lookup_order:
      returns: {id: "1001", item: desk lamp, total: 86.4, status: delivered, delivered_at: 2030-03-07, final_sale: false}
    issue_refund: {returns: {reference: RF-7001, amount: 86.4, days: 5}}
  turns:
    - customer: My lamp came in pieces
      model:
        - start: damaged-item
        - say: I'm sorry about that. What is your order number?
      expect: {step: find-order, called: []}
    - customer: "1001"
      model:
        - {call: lookup_order, args: {order_number: "1001"}}
        - say: Would you like a replacement or a refund?
      expect: {step: choose, called: [lookup_order]}
    - customer: My money back, please
      model: [{set: {remedy: refund}}]
      expect: {status: awaiting_confirmation, called: [], reply_contains: [$86.40]}
    - customer: "Yes"
      expect:
        called: [{tool: issue_refund, args: {order_id: "1001", amount: 86.4}}]
        reply_contains: [RF-7001]
        procedure: null

- name: the customer picks one of several orders and gets a replacement
  now: 2030-03-10T12:00:00Z
  tools:
    lookup_order:
      returns:
        - {id: "1008", item: wall clock, total: 45, status: delivered, delivered_at: 2030-03-01, final_sale: false}
        - {id: "1009", item: salad bowl, total: 22.9, status: delivered, delivered_at: 2030-03-05, final_sale: false}
    send_replacement: {returns: {reference: RP-7001, days: 2}}
  turns:
    - customer: Something I ordered as sam@example.com is cracked
      model:
        - start: damaged-item
        - {call: lookup_order, args: {email: sam@example.com}}
        - say: Is it the wall clock or the salad bowl?
      expect: {step: find-order}
    - customer: The bowl. Could you send another?
      model: [{pick: 1}, {set: {remedy: replacement}}]
      expect: {status: awaiting_confirmation, reply_contains: [salad bowl]}
    - customer: Yes please
      expect:
        called: [{tool: send_replacement, args: {order_id: "1009"}}]
        reply_contains: [RP-7001]

- name: a large refund waits for staff
  now: 2030-03-10T12:00:00Z
  tools:
    lookup_order:
      returns: {id: "1005", item: espresso machine, total: 649, status: delivered, delivered_at: 2030-03-08, final_sale: false}
    issue_refund: {returns: {reference: RF-7001, amount: 649, days: 5}}
  turns:
    - customer: Order 1005 leaks, and I want a refund
      model:
        - start: damaged-item
        - {call: lookup_order, args: {order_number: "1005"}}
        - set: {remedy: refund}
      expect: {status: awaiting_confirmation}
    - customer: "Yes"
      expect: {status: awaiting_approval, called: []}
    - approval: approve
      expect: {called: [issue_refund], reply_contains: [$649.00]}

- name: a final sale item can only be refunded, and a no stops that
  now: 2030-03-10T12:00:00Z
  tools:
    lookup_order:
      returns: {id: "1004", item: glass vase, total: 28.5, status: delivered, delivered_at: 2030-03-04, final_sale: true}
  turns:
    - customer: Please replace the broken vase from order 1004
      model:
        - start: damaged-item
        - {call: lookup_order, args: {order_number: "1004"}}
      expect: {status: awaiting_confirmation, reply_contains: [final sale, $28.50]}
    - customer: "No"
      expect: {called: [], procedure: null}

- name: after 30 days the returns team decides
  now: 2030-03-10T12:00:00Z
  tools:
    lookup_order:
      returns: {id: "1012", item: toaster, total: 59.99, status: delivered, delivered_at: 2030-02-07, final_sale: false}
  turns:
    - customer: The toaster from order 1012 never worked
      model:
        - start: damaged-item
        - {call: lookup_order, args: {order_number: "1012"}}
      expect: {status: escalated, team: returns, reply_contains: [31 days ago]}

- name: an order that has not arrived goes to staff
  tools:
    lookup_order: {returns: {id: "1007", item: armchair, total: 380, status: shipped, final_sale: false}}
  turns:
    - customer: Order 1007 is damaged
      model:
        - start: damaged-item
        - {call: lookup_order, args: {order_number: "1007"}}
      expect: {status: escalated, team: orders, called: [lookup_order]}

- name: the third wrong number goes to staff
  tools:
    lookup_order: {returns: []}
  turns:
    - customer: Order 9001 is broken
      model:
        - start: damaged-item
        - {call: lookup_order, args: {order_number: "9001"}}
      expect: {status: active, step: find-order}
    - customer: 9002?
      model: [{call: lookup_order, args: {order_number: "9002"}}]
      expect: {status: active, step: find-order}
    - customer: 9003, then
      model: [{call: lookup_order, args: {order_number: "9003"}}]
      expect: {status: escalated, team: orders}
