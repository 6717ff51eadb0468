name: Book a trip
trigger: the customer wants to book new flights
examples: [I need a flight to Denver on Friday, book the same trip for my friend]
procedure:
  - run: identify
  - id: choose
    do: >-
      Ask for the origin, the destination, the dates and whether they come back. Search, and agree on the flights and on
      one cabin for all flights and passengers.
  - id: details
    do: >-
      Get each passenger's name and date of birth, five at most. Ask how many bags they need, and add no others. Offer
      insurance at $30 a passenger, which refunds a cancellation for health or weather. Give the total and ask which
      saved methods pay it: up to one certificate, one credit card and three gift cards. What is left on a certificate
      is lost.
  - checkpoint: customer
  - {id: act, do: Book it with @book_reservation., many: true}
  - {id: tell, do: Give the reservation id and what was charged to each method.}
