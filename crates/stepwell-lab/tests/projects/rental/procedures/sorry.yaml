trigger: the customer had to wait
audience: member
procedure:
  main:
    - {id: give, do: Give vouchers with @voucher., many: true}
