starts: never
description: Leaves for the identity check.
procedure:
  main:
    - switch: verify
