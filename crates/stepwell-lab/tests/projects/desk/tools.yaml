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
