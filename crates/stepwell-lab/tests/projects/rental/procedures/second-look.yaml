trigger: the customer wants a free day on the booking under their email address
procedure:
  main:
    - Find it with @list_bookings.
    - checkpoint: {gate: {rule: results.list_bookings.open}}
    - {id: again, do: See that it is up to date with @list_bookings.}
    - call: send_code
    - {id: last, do: Look once more with @list_bookings.}
    - set: {extra: "{{ results.list_bookings.id }}"}
    - {call: drop_extra, with: {extra_id: "{{ extra }}"}}
