trigger: a whole booking is to be paid back
procedure:
  main:
    - Find the booking with @find_booking.
    - checkpoint: both
      timeout: 2h
      text: "You get {{ money(args.amount) }} back. Agreed?"
      otherwise: [say: "Nothing was paid: {{ failure.kind }}."]
    - say: Paying now.
    - call: pay_back
      with: {booking_id: "{{ results.find_booking.id }}", amount: "{{ results.find_booking.price }}"}
    - say: "Paid, with reference {{ results.pay_back.reference }}."
