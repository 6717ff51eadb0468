trigger: the customer has moved
procedure:
  main:
    - run: verify
    - {id: change, do: Change it with @change_address.}
    - say: The address is changed.
