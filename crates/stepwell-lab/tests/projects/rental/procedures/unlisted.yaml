trigger: the customer wants extras taken off a booking that is not on file
procedure:
  main:
    - {do: Use @find_booking., attempts: 1, otherwise: [goto: not-on-file]}
  not-on-file:
    - checkpoint: {gate: {rule: size(results.find_booking) == 0}}
    - Use @drop_extra.
