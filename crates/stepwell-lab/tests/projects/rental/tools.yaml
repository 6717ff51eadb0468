find_booking:
  description: Find a booking.
  parameters: {booking_id: {type: string}}
  http: {method: GET, url: "${API}/bookings/{booking_id}"}
list_bookings:
  description: List the bookings of an email address.
  parameters: {email: {type: string, format: email}}
  http: {method: GET, url: "${API}/bookings"}
  expects: one
opening_hours:
  description: The shop's opening hours.
  http: {method: GET, url: "${API}/hours"}
  anytime: true
blocklist:
  description: Whether a name is blocked.
  parameters: {name: {type: string}}
  http: {method: GET, url: "${API}/blocklist"}
pay_back:
  description: Pay back part of a booking.
  parameters: {booking_id: {type: string}, amount: {type: number}}
  http: {method: POST, url: "${API}/paybacks"}
  idempotent: true
  limit: {amount: {max: 200, above: approval}}
  gates:
    within-price: {rule: args.amount <= results.find_booking.price, message: That is more than the booking cost.}
free_day:
  description: Give a free rental day.
  parameters: {booking_id: {type: string}}
  http: {method: POST, url: "${API}/free-days"}
  with: {booking_id: "{{ results.find_booking.id }}"}
voucher:
  description: Send a voucher.
  parameters: {amount: {type: number}}
  http: {method: POST, url: "${API}/vouchers"}
  repeatable: true
  limit:
    amount: {max: 30}
    calls: {max: 3, per: "{{ customer.id }}", within: 30d}
send_code:
  description: Text a code to the customer.
  http: {method: POST, url: "${API}/codes"}
check_code:
  description: Check a code.
  parameters: {code: {type: string}}
  http: {method: GET, url: "${API}/codes"}
change_address:
  description: Change the address on the account.
  parameters: {address: {type: string}}
  http: {method: POST, url: "${API}/address"}
  gates: {identity: {completed: verify}}
  confirm: "Your address will be {{ args.address }}. Is that right?"
drop_extra:
  description: Remove an extra from a booking.
  parameters: {extra_id: {type: string}}
  http: {method: POST, url: "${API}/extras"}
take_deposit:
  description: Ask the bank for the deposit.
  http: {method: POST, url: "${API}/deposits"}
  completes_on: {event: deposit.paid, timeout: 15m}
