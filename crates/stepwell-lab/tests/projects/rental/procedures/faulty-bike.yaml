trigger: a rented bike was faulty
procedure:
  main:
    - {id: find, do: Find the booking with @find_booking., done_when: {rule: has(results.find_booking.id)}}
    - decide:
        - if: {rule: days_since(results.find_booking.ended) > 14}
          then: [goto: late]
        - if: the customer was injured
          then: [escalate: {team: safety}]
    - id: ask
      do: Ask what went wrong, and whether they want money back or a free day.
      collect:
        fault: {type: string}
        remedy: {type: string, enum: [money, day]}
    - {id: agree, checkpoint: customer}
    - decide:
        - if: {rule: remedy == "day"}
          then: [call: free_day]
        - else: [{id: pay, do: Pay back what is fair with @pay_back.}]
    - {id: close, do: Say what happens next.}
  late:
    - say: Claims close 14 days after the rental.
    - <end />
