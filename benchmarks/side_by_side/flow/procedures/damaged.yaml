name: Damaged goods
trigger: something that the customer ordered came broken
procedure:
  main:
    - say: What is the order number?
    - {id: "1", do: Fetch the order with @lookup_order.}
    - say: Could you send a photo of the damage?
    - wait: message
    - decide:
        - if: {rule: days_since(results.lookup_order.delivered_on) > 30}
          then: [escalate: returns]
        - if: {rule: results.lookup_order.final_sale}
          then: [say: I can offer a 20% credit., escalate: returns]
    - say: Would you like a replacement or a refund?
    - {id: "5", do: Find out which they want., collect: {remedy: {type: string, enum: [replacement, refund]}}}
    - checkpoint: customer
    - decide:
        - if: {rule: remedy == "replacement"}
          then:
            - {call: send_replacement, with: {order_number: "{{ results.lookup_order.order_number }}"}}
            - say: A new one is on its way.
        - else:
            - call: issue_refund
              with:
                order_number: "{{ results.lookup_order.order_number }}"
                amount: "{{ results.lookup_order.total }}"
              limit: {amount: {max: 400, above: approval}}
            - say: "Refund {{ results.issue_refund.refund_id }} arrives in {{ results.issue_refund.eta_days }} days."
