trigger: the customer has lost the lock's key
procedure:
  main:
    - {run: booking-status, otherwise: [say: "Please come to the shop ({{ failure.kind }})."]}
    - say: The spare is under the saddle.
