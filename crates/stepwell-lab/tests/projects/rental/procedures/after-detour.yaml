trigger: the customer wants a voucher after a detour
procedure:
  main:
    - run: verify
    - run: detour
    - {call: voucher, with: {amount: 5}}
