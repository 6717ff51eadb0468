name: Cancel a reservation
trigger: the customer wants to cancel a reservation, or asks for its refund
examples: [please cancel my trip, I can't fly next week and want my money back]
procedure:
  - run: identify
  - id: find
    do: Find the reservation with @get_reservation_details. If they lack its id, go through those in their profile.
    many: true
  - id: reason
    do: Ask why they are cancelling.
    collect:
      cancel_reason: {type: string, enum: [change_of_plan, airline_cancelled, health, weather, other]}
  - checkpoint: customer
  - id: act
    do: Cancel it with @cancel_reservation.
    attempts: 1
    otherwise:
      - decide:
          - if: {rule: failure.gate == "not-flown"}
            then: {escalate: {reason: cancelling a trip that has begun, after_other_requests: true}}
  - {id: tell, do: Say that the refund reaches the original payment methods in 5 to 7 business days.}
