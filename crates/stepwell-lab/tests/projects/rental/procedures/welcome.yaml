starts: first_message
audience: {rule: channel == "kiosk"}
procedure:
  main:
    - {say: "Which size?", choices: [Small, Large]}
    - {id: size, do: Get the size., collect: {size: {type: string, enum: [small, large]}}}
    - say: "A {{ size }} one it is."
    - wait: message
    - say: Enjoy the ride.
