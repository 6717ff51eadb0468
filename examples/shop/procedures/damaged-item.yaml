name: Damaged item
description: Refund or replace an item that arrived damaged.
trigger: the customer received something broken or faulty, or wants a refund or a replacement
examples:
  - my order arrived broken
  - the mirror has a crack in it
  - it was smashed when I opened the box
  - the thing you sent doesn't work
  - there is a big scratch and a dent on it
  - I received a defective product
  - I want my money back
  - can I get a refund
  - please send me a new one, this one is damaged
  - a part snapped off in the post
procedure:
  main:
    - id: find-order
      do: Ask for the order number or the email they ordered with, and find the order with @lookup_order.
      on_empty: Say that no order was found, and ask them to check the number.
      otherwise:
        - escalate: {team: orders, reason: The order could not be found.}
    - decide:
        - if: {rule: results.lookup_order.status != "delivered"}
          then: [{goto: nothing-to-return}]
        - if: {rule: days_since(results.lookup_order.delivered_at) > 30}
          then: [{goto: too-late}]
        - if: {rule: results.lookup_order.final_sale}
          then:
            - say: That was a final sale item, so we have none left to replace it with.
            - set: {remedy: refund}
        - else:
            - id: choose
              do: Ask whether they would like a replacement or a refund.
              collect:
                remedy: {type: string, enum: [replacement, refund], description: A new item or their money back}
    - checkpoint: customer
    - decide:
        - if: {rule: remedy == "refund"}
          then:
            - call: issue_refund
            - say: >-
                I have refunded {{ money(results.issue_refund.amount) }}. It should be back on your card within
                {{ results.issue_refund.days }} days. The reference is {{ results.issue_refund.reference }}.
        - else:
            - call: send_replacement
            - say: >-
                Your new {{ results.lookup_order.item }} should arrive within {{ results.send_replacement.days }} days.
                The reference is {{ results.send_replacement.reference }}. There is no need to send the damaged one back.

  too-late:
    - say: >-
        Order {{ results.lookup_order.id }} was delivered {{ days_since(results.lookup_order.delivered_at) }} days ago,
        and I can only settle damage reported within 30 days. I'm passing this to a colleague in our returns team,
        who will take over from here.
    - escalate: {team: returns, reason: The damage was reported after more than 30 days.}

  nothing-to-return:
    - say: >-
        Our records show order {{ results.lookup_order.id }} as {{ results.lookup_order.status }},
        so I'm passing this to a colleague who will take over from here.
    - escalate: {team: orders, reason: Damage was reported on an order that is not marked as delivered.}
