name: Change flights or cabin
trigger: the customer wants other flights or another cabin on a reservation
examples: [can I fly a day later, upgrade me to business]
procedure:
  - run: identify
  - id: find
    do: Find the reservation with @get_reservation_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Agree on the new flights or cabin. The origin, destination and type of trip stay, and all flights share one cabin.
      Basic economy can change its cabin but not its flights. No cabin changes once a flight has been flown. A flight
      that is kept in the same cabin keeps its price. Give the difference, and ask which saved credit card or gift card
      pays or receives it.
  - checkpoint: customer
  - {id: act, do: Make the change with @update_reservation_flights., many: true, otherwise: end}
  - {id: tell, do: Say what was charged or refunded.}
