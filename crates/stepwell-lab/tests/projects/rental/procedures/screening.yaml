trigger: the customer wants a cargo bike
procedure:
  main:
    - set:
        wait_days:
          code: |
            from datetime import date
            (date.fromisoformat(customer["free_from"]) - date.today()).days
    - checkpoint: {gate: {code: 'not tools.blocklist(name=customer["name"])["listed"]'}}
      otherwise: [say: We cannot rent you one.]
    - say: "One is free in {{ wait_days }} days."
