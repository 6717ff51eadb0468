trigger: the customer has lost their booking number
procedure:
  main:
    - {id: list, do: Find it with @list_bookings.}
    - say: "It is {{ results.list_bookings.id }}."
