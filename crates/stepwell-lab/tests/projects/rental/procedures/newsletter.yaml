trigger: the customer wants the newsletter
procedure:
  main:
    - {id: name, do: Ask for their name., collect: {name: {type: string}}}
    - {id: email, do: Ask for their email., collect: {email: {type: string, format: email}}}
    - {id: read-back, checkpoint: customer}
    - note: "Subscribe {{ name }} at {{ email }}"
    - say: You are on the list.
