name: Add bags
trigger: the customer wants to change the checked bags on a reservation
examples: [I need one more suitcase]
procedure:
  - run: identify
  - id: find
    do: Find the reservation with @get_reservation_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Ask how many bags they want in all. Work out how many are beyond the free allowance, give the fee, and ask which
      saved card pays it.
  - checkpoint: customer
  - {id: act, do: Add them with @update_reservation_baggages., many: true, otherwise: end}
  - {id: tell, do: Say how many bags they now have and what was charged.}
