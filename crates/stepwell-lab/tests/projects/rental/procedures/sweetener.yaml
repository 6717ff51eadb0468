trigger: the customer wants a voucher for a booking
procedure:
  main:
    - checkpoint: customer
    - {do: "Send it with @voucher, and use @list_bookings if in doubt.", many: true}
