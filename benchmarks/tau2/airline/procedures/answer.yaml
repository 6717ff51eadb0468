name: Answer a question
trigger: the customer asks about their profile, reservations, allowance or a flight, and wants nothing changed
examples: [how many bags can I take, what is left on my gift cards]
procedure:
  - run: identify
  - {id: tell, do: Look up what they ask about and answer from the results.}
