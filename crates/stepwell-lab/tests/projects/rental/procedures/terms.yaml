trigger: the customer wants to upgrade
procedure:
  main:
    - Find the booking with @find_booking.
    - {id: confirm, do: Confirm the booking's dates with the customer.}
    - {id: explain, do: Explain the insurance., done_when: the customer understood the insurance}
    - call: free_day
    - switch: newsletter
