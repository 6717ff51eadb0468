trigger: the customer asks about a booking
procedure:
  main:
    - {id: ask, do: Ask for the booking., collect: {booking_id: {type: string}}}
    - {id: look, call: find_booking, with: {booking_id: "{{ booking_id }}"}}
    - say: "Booking {{ results.find_booking.id }} cost {{ money(results.find_booking.price) }}."
