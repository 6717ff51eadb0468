trigger: the customer wants a free day on whichever booking is still open
procedure:
  main:
    - {id: find, do: Find it with @find_booking.}
    - decide:
        - if: {rule: "!results.find_booking.open"}
          then: [say: That one is closed., wait: message, goto: find]
    - {id: again, do: See that it is up to date with @find_booking.}
    - call: free_day
