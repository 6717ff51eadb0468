find_guest:
  description: Find a guest.
  parameters: {guest_id: {type: string}}
  http: {method: GET, url: "${API}/guests"}
book_room:
  description: Book a room.
  parameters: {guest_id: {type: string}}
  http: {method: POST, url: "${API}/rooms"}
order_taxi:
  description: Order a taxi.
  http: {method: POST, url: "${API}/taxis"}
lend_umbrella:
  description: Lend an umbrella.
  http: {method: POST, url: "${API}/umbrellas"}
  confirm: true
wake_up_call:
  description: Book a wake-up call.
  http: {method: GET, url: "${API}/calls"}
  anytime: true
  enabled: false
