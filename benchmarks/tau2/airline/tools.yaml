# Reads

get_user_details:
  description: Get a customer's profile, with their membership, payment methods and reservations.
  parameters: {user_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_user_details"}
  effect: read
  anytime: true
  with: {user_id: "{{ user_id }}"}
  gates:
    user-id-given: &user-id-given {rule: user_id != null, message: I need your user id first.}

get_reservation_details:
  description: Get one reservation.
  parameters: {reservation_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_reservation_details"}
  effect: read
  anytime: true
  gates: {user-id-given: *user-id-given}

get_flight_status:
  description: Say whether a flight on a date is available, on time, delayed, flying, landed or cancelled.
  parameters: {flight_number: string, date: &date {type: string, format: date}}
  http: {method: POST, url: "${TAU2_URL}/get_flight_status"}
  effect: read
  anytime: true

search_direct_flight:
  description: List the direct flights that can be booked between two airports on a date.
  parameters: &search
    origin: &airport {type: string, description: The airport's three-letter code.}
    destination: *airport
    date: *date
  http: {method: POST, url: "${TAU2_URL}/search_direct_flight"}
  effect: read
  anytime: true

search_onestop_flight:
  description: List the pairs of connecting flights that can be booked between two airports on a date.
  parameters: *search
  http: {method: POST, url: "${TAU2_URL}/search_onestop_flight"}
  effect: read
  anytime: true

list_all_airports:
  description: List the airports that the airline serves.
  http: {method: POST, url: "${TAU2_URL}/list_all_airports"}
  effect: read
  anytime: true

calculate:
  description: Work out a sum written with numbers, brackets and + - * /.
  parameters: {expression: string}
  http: {method: POST, url: "${TAU2_URL}/calculate"}
  effect: read
  anytime: true

# Only a gate calls this one. The benchmark has no tool that gives a flight's airports by its number.
get_flight_route:
  description: Give the airports between which a flight runs.
  parameters: {flight_number: string}
  http: {method: POST, url: "${TAU2_URL}/get_flight_route"}
  effect: read

# Writes

book_reservation:
  description: Book these flights.
  parameters:
    user_id: string
    origin: *airport
    destination: *airport
    flight_type: {type: string, enum: [one_way, round_trip]}
    cabin: &cabin {type: string, enum: [basic_economy, economy, business]}
    flights: &flights
      type: array
      description: Every flight of the trip, in order, those that stay as they are included.
      minItems: 1
      items:
        type: object
        properties: {flight_number: {type: string}, date: *date}
        required: [flight_number, date]
    passengers: &passengers
      type: array
      minItems: 1
      items:
        type: object
        properties: {first_name: {type: string}, last_name: {type: string}, dob: *date}
        required: [first_name, last_name, dob]
    payment_methods:
      type: array
      description: The amounts must add up to the fares, the insurance and the paid bags.
      items:
        type: object
        properties: {payment_id: {type: string}, amount: {type: integer, minimum: 0}}
        required: [payment_id, amount]
    total_baggages: &all-bags {type: integer, minimum: 0, description: All checked bags of the reservation.}
    nonfree_baggages: &paid-bags {type: integer, minimum: 0, description: Those beyond the free allowance.}
    insurance: {type: string, enum: ["yes", "no"]}
  http: {method: POST, url: "${TAU2_URL}/book_reservation"}
  repeatable: true
  with: {user_id: "{{ user_id }}"}
  gates:
    user-id-given: *user-id-given
    five-passengers: {rule: size(args.passengers) <= 5, message: A reservation holds five passengers at most.}
    payment-mix:
      rule: >-
        size(args.payment_methods.filter(p, p.payment_id.startsWith("certificate"))) <= 1
        && size(args.payment_methods.filter(p, p.payment_id.startsWith("credit_card"))) <= 1
        && size(args.payment_methods.filter(p, p.payment_id.startsWith("gift_card"))) <= 3
      message: One reservation can be paid with up to one certificate, one credit card and three gift cards.
    saved-payment:
      code: |
        saved = tools.get_user_details(user_id=user_id)["payment_methods"]
        all(payment["payment_id"] in saved for payment in args["payment_methods"])
      message: I can only use payment methods that are saved in your profile.
    bookable-flights:
      code: |
        all(
            tools.get_flight_status(flight_number=leg["flight_number"], date=leg["date"]) == "available"
            for leg in args["flights"]
        )
      message: One of those flights cannot be booked.
    bag-fee:
      code: |
        level = tools.get_user_details(user_id=user_id)["membership"]
        each = ["regular", "silver", "gold"].index(level) + ["basic_economy", "economy", "business"].index(args["cabin"])
        args["nonfree_baggages"] == max(0, args["total_baggages"] - each * len(args["passengers"]))
  confirm: true

cancel_reservation:
  description: Cancel the whole reservation and refund it to the original payment methods.
  parameters: {reservation_id: string}
  http: {method: POST, url: "${TAU2_URL}/cancel_reservation"}
  gates:
    user-id-given: *user-id-given
    own-reservation: &own-reservation
      code: |
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        trip is not None and trip["user_id"] == user_id
      message: I cannot find that reservation under your user id.
    not-cancelled: &not-cancelled
      code: tools.get_reservation_details(reservation_id=args["reservation_id"]).get("status") != "cancelled"
      message: That reservation has been cancelled already.
    not-flown:
      code: |
        legs = tools.get_reservation_details(reservation_id=args["reservation_id"])["flights"]
        statuses = (tools.get_flight_status(flight_number=leg["flight_number"], date=leg["date"]) for leg in legs)
        not any(status in ("flying", "landed") for status in statuses)
      message: Part of that trip has been flown, so I cannot cancel it myself.
    # The reason comes last: it is the one ground that the record cannot settle. The policy fixes the clock.
    grounds-to-cancel:
      code: |
        from datetime import datetime, timedelta
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        statuses = (tools.get_flight_status(flight_number=leg["flight_number"], date=leg["date"]) for leg in trip["flights"])
        (
            datetime(2024, 5, 15, 15) - datetime.fromisoformat(trip["created_at"]) <= timedelta(hours=24)
            or trip["cabin"] == "business"
            or "cancelled" in statuses
            or (trip["insurance"] == "yes" and cancel_reason in ("health", "weather"))
        )
      message: >-
        I can cancel only within 24 hours of booking, in business class, when we have cancelled a flight, or with
        insurance for reasons of health or weather.
  confirm: true

update_reservation_flights:
  description: Change the reservation's flights or cabin, and charge or refund the difference.
  parameters: {reservation_id: string, cabin: *cabin, flights: *flights, payment_id: string}
  http: {method: POST, url: "${TAU2_URL}/update_reservation_flights"}
  repeatable: true
  gates:
    user-id-given: *user-id-given
    card-payment:
      rule: args.payment_id.startsWith("credit_card") || args.payment_id.startsWith("gift_card")
      message: A change of flights is settled with one credit card or gift card.
    own-reservation: *own-reservation
    not-cancelled: *not-cancelled
    saved-payment: &saved-payment
      code: args["payment_id"] in tools.get_user_details(user_id=user_id)["payment_methods"]
      message: I can only use payment methods that are saved in your profile.
    basic-economy:
      code: |
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        legs = lambda flights: sorted((leg["date"], leg["flight_number"]) for leg in flights)
        trip["cabin"] != "basic_economy" or legs(trip["flights"]) == legs(args["flights"])
      message: The flights of a basic economy reservation cannot be changed.
    cabin-before-flying:
      code: |
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        statuses = (tools.get_flight_status(flight_number=leg["flight_number"], date=leg["date"]) for leg in trip["flights"])
        args["cabin"] == trip["cabin"] or not any(status in ("flying", "landed") for status in statuses)
      message: The cabin cannot be changed once part of the trip has been flown.
    same-route:
      code: |
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        held = {leg["flight_number"]: leg for leg in trip["flights"]}
        numbers = [leg["flight_number"] for leg in sorted(args["flights"], key=lambda leg: leg["date"])]
        legs = [held.get(number) or tools.get_flight_route(flight_number=number) for number in numbers]
        starts, ends = ([leg and leg[end] for leg in legs] for end in ("origin", "destination"))
        home, away = trip["origin"], trip["destination"]
        returns = ends[-1] == home and away in ends and away in starts
        starts[0] == home and (returns if trip["flight_type"] == "round_trip" else ends[-1] == away)
      message: A change has to keep the origin, the destination and the type of trip.
  confirm: true

update_reservation_baggages:
  description: Add checked bags to the reservation.
  parameters: {reservation_id: string, total_baggages: *all-bags, nonfree_baggages: *paid-bags, payment_id: string}
  http: {method: POST, url: "${TAU2_URL}/update_reservation_baggages"}
  repeatable: true
  gates:
    user-id-given: *user-id-given
    own-reservation: *own-reservation
    not-cancelled: *not-cancelled
    saved-payment: *saved-payment
    no-bags-removed:
      code: args["total_baggages"] >= tools.get_reservation_details(reservation_id=args["reservation_id"])["total_baggages"]
      message: Checked bags can be added, but not taken off.
    # A bag that was paid for before an upgrade may stay paid for.
    bag-fee:
      code: |
        trip = tools.get_reservation_details(reservation_id=args["reservation_id"])
        level = tools.get_user_details(user_id=user_id)["membership"]
        each = ["regular", "silver", "gold"].index(level) + ["basic_economy", "economy", "business"].index(trip["cabin"])
        due = max(0, args["total_baggages"] - each * len(trip["passengers"]))
        due <= args["nonfree_baggages"] <= max(due, trip["nonfree_baggages"])
  confirm: true

update_reservation_passengers:
  description: Replace the details of the reservation's passengers.
  parameters: {reservation_id: string, passengers: *passengers}
  http: {method: POST, url: "${TAU2_URL}/update_reservation_passengers"}
  repeatable: true
  gates:
    user-id-given: *user-id-given
    own-reservation: *own-reservation
    not-cancelled: *not-cancelled
    same-headcount:
      code: len(args["passengers"]) == len(tools.get_reservation_details(reservation_id=args["reservation_id"])["passengers"])
      message: The number of passengers cannot be changed.
  confirm: true

send_certificate:
  description: Give the customer a travel certificate.
  parameters: {user_id: string, amount: integer}
  http: {method: POST, url: "${TAU2_URL}/send_certificate"}
  with: {user_id: "{{ user_id }}"}
  # $100 for each of five passengers is the most that one reservation can earn.
  limit: {amount: {max: 500, above: approval}}
  gates:
    user-id-given: *user-id-given
    # The facts come first, so only reservations that were looked up count.
    compensation-due:
      code: |
        is_member = tools.get_user_details(user_id=user_id)["membership"] in ("silver", "gold")
        trips = {call["args"]["reservation_id"]: call["result"] for call in calls["get_reservation_details"]}
        changes = calls["update_reservation_flights"] + calls["cancel_reservation"]
        changed = {call["args"]["reservation_id"] for call in changes}
        asked = [call["args"] for call in calls["get_flight_status"]]

        def has(number, status):
            # A change may have replaced the flight, so every version of the reservation counts.
            seen = [call["result"] for call in calls["get_reservation_details"] if call["args"]["reservation_id"] == number]
            legs = [{key: leg[key] for key in ("flight_number", "date")} for trip in seen for leg in trip["flights"]]
            return any(tools.get_flight_status(**leg) == status for leg in legs if leg in asked or leg["date"] <= "2024-05-15")

        def earns(number, trip):
            heads = len(trip["passengers"])
            return (is_member or trip["insurance"] == "yes" or trip["cabin"] == "business") and (
                (args["amount"] == 100 * heads and has(number, "cancelled"))
                or (args["amount"] == 50 * heads and number in changed and has(number, "delayed"))
            )

        any(earns(number, trip) for number, trip in trips.items() if trip and trip["user_id"] == user_id)
      message: I am sorry, but I cannot offer that compensation for this trip.
