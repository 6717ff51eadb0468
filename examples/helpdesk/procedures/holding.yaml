name: Holding
description: Keep the customer company until a colleague takes over.
starts: never
procedure:
  main:
    - {id: listen, wait: message}
    - say: Thanks. My colleague will see that too.
    - goto: listen
