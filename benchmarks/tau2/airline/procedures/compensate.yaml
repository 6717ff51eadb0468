name: Compensation
trigger: the customer asks outright to be compensated for a cancelled or delayed flight
examples: [you cancelled my flight and I want something for it]
procedure:
  - run: identify
  - {id: find, do: Find the reservation that they complain about with @get_reservation_details., many: true}
  - {id: facts, do: Check what happened to its flights with @get_flight_status., many: true}
  - id: act
    do: >-
      Send the certificate with @send_certificate. It is $100 a passenger for a cancelled flight. For a delayed one it is
      $50 a passenger, and only once they have changed or cancelled that reservation. Only silver and gold members,
      insured trips and business class qualify, and nothing else is compensated.
    attempts: 1
    otherwise: end
  - {id: tell, do: Say that the certificate is in their profile.}
