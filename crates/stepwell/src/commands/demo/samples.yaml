# Each part is one scenario. ORDER, ITEM, TOTAL and the dates RECENT, OLD and SOON are filled in for each sample.
name: refund
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: RECENT, final_sale: false}}
  issue_refund: {returns: {reference: RF-ORDER, amount: TOTAL, days: 5}}
turns:
  - customer: My ITEM arrived with a crack in it
    model: [{start: damaged-item}, {say: "I'm sorry about that. What is your order number?"}]
  - customer: It's ORDER
    model: [{call: lookup_order, args: {order_number: "ORDER"}}, {say: "Would you like a replacement or a refund?"}]
  - customer: A refund, please
    model: [{set: {remedy: refund}}]
  - customer: "Yes"
    expect: {outcome: completed}
---
name: replacement
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: RECENT, final_sale: false}}
  send_replacement: {returns: {reference: RP-ORDER, days: 2}}
turns:
  - customer: The ITEM from order ORDER was dented in the post. Could you send another?
    model: [{start: damaged-item}, {call: lookup_order, args: {order_number: "ORDER"}}, {set: {remedy: replacement}}]
  - customer: Yes please
    expect: {outcome: completed}
---
name: status
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: shipped, expected_delivery: SOON}}
turns:
  - customer: Any news on my ITEM?
    model: [{start: order-status}, {say: "I can check. What is your order number?"}]
  - customer: "ORDER"
    model: [{call: lookup_order, args: {order_number: "ORDER"}}, {say: "Your ITEM has shipped, and should arrive on SOON."}, {done: true}]
    expect: {outcome: completed}
---
name: cancellation
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: processing}}
  cancel_order: {returns: {reference: CX-ORDER}}
turns:
  - customer: I ordered the wrong ITEM. Please cancel ORDER
    model: [{start: cancel-order}, {call: lookup_order, args: {order_number: "ORDER"}}]
  - customer: "Yes"
    model: [{say: Your order is cancelled. The reference is CX-ORDER.}, {done: true}]
    expect: {outcome: completed}
---
name: shipped
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: shipped}}
turns:
  - customer: Can you still stop order ORDER?
    model:
      - start: cancel-order
      - {call: lookup_order, args: {order_number: "ORDER"}}
      - say: Sorry, your ITEM is on its way, and an order can only be cancelled before it ships.
      - done: true
    expect: {outcome: ended}
---
name: silent
turns:
  - customer: Something is wrong with the ITEM I got
    model: [{start: damaged-item}, {say: "I'm sorry to hear it. What is your order number?"}]
    expect: {step: find-order}
---
name: declined
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: RECENT, final_sale: true}}
turns:
  - customer: There is a scratch on the ITEM, order ORDER
    model: [{start: damaged-item}, {call: lookup_order, args: {order_number: "ORDER"}}]
  - customer: "No"
    model: [{say: "All right, I have left the order as it is."}]
    expect: {outcome: failed}
---
name: helped-by-staff
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: OLD, final_sale: false}}
turns:
  - customer: I have only now unpacked the ITEM from order ORDER, and it is broken
    model: [{start: damaged-item}, {call: lookup_order, args: {order_number: "ORDER"}}]
    expect: {team: returns}
  - staff: Hello, this is the returns team. We'll make an exception, and I have emailed you a return label.
  - customer: That's kind, thank you
  - close: true
---
name: handoff
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: OLD, final_sale: false}}
turns:
  - customer: The ITEM I bought as a present turned out to be chipped
    model: [{start: damaged-item}, {say: "What a shame. What is your order number?"}]
  - customer: ORDER. It sat in a cupboard until the birthday
    model: [{call: lookup_order, args: {order_number: "ORDER"}}]
    expect: {team: returns}
---
name: unknown
tools:
  lookup_order: {returns: {id: "ORDER", item: ITEM, total: TOTAL, status: delivered, delivered_at: RECENT, final_sale: false}}
  issue_refund: {times_out: true}
turns:
  - customer: The ITEM in order ORDER is in pieces. I'd like my money back
    model: [{start: damaged-item}, {call: lookup_order, args: {order_number: "ORDER"}}, {set: {remedy: refund}}]
  - customer: "Yes"
    expect: {outcome: error}
---
# The running shop has this order, so approving the refund makes it.
name: approval
tools:
  lookup_order: {returns: {id: "1013", item: oak table, total: 720, status: delivered, delivered_at: RECENT, final_sale: false}}
turns:
  - customer: The table I ordered came with a split right across the top
    model: [{start: damaged-item}, {say: "I'm sorry about that. What is your order number?"}]
  - customer: "1013"
    model: [{call: lookup_order, args: {order_number: "1013"}}, {say: "Would you like a replacement or a refund?"}]
  - customer: I'd rather have my money back
    model: [{set: {remedy: refund}}]
  - customer: "Yes"
    expect: {status: awaiting_approval}
