name: Change passengers
trigger: the customer wants to correct or replace a passenger on a reservation
examples: [my name is misspelt on the ticket]
procedure:
  - run: identify
  - id: find
    do: Find the reservation with @get_reservation_details. If they lack its id, go through those in their profile.
    many: true
  - id: details
    do: >-
      Get the new name and date of birth. The other passengers stay on the list, and their number cannot change.
  - checkpoint: customer
  - {id: act, do: Save the list with @update_reservation_passengers., many: true, otherwise: end}
  - {id: tell, do: Say who is now travelling.}
