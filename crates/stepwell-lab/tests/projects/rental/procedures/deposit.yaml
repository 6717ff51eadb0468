trigger: the customer wants to pay the deposit
procedure:
  main:
    - {id: take, call: take_deposit}
    - say: The deposit has arrived.
    - {id: pickup, wait: {event: bike.ready, timeout: 1h}, otherwise: [say: The bike is late.]}
    - say: "Your bike is in rack {{ event.data.rack }}."
