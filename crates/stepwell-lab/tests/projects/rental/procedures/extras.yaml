trigger: the customer wants some extras removed
procedure:
  main:
    - Find the booking with @find_booking.
    - checkpoint: customer
    - {id: drop, do: Remove each with @drop_extra., many: true}
    - say: They are gone.
