trigger: the customer wants an extra taken off an open booking
procedure:
  main:
    - Find the booking with @find_booking.
    - checkpoint: {gate: {rule: results.find_booking.open}}
    - {id: drop, do: "Use @drop_extra, and @find_booking if in doubt."}
