trigger: the customer wants every extra removed
procedure:
  main:
    - Find the booking with @find_booking.
    - set: {saved: 0}
    - for_each: results.find_booking.extras
      as: extra
      steps:
        - {call: drop_extra, with: {extra_id: "{{ extra.id }}"}}
        - set: {saved: "{{ saved + extra.price }}"}
    - say: "You save {{ money(saved) }}."
