name: Change the default address
trigger: the customer wants to change the address on their account
examples: [I have moved house]
procedure:
  - run: authenticate
  - {id: details, do: Get the whole new address. It may be the one on one of their orders.}
  - checkpoint: customer
  - {id: act, do: Change it with @modify_user_address.}
  - {id: tell, do: Say that it is saved and that orders already placed keep their address.}
