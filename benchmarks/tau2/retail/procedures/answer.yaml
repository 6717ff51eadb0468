name: Answer a question
trigger: the customer asks about their account, their orders or the products, and wants nothing changed
examples: [where is my parcel, how many kinds of lamp do you sell]
procedure:
  - run: authenticate
  - {id: tell, do: Look up what they ask about and answer from the results.}
