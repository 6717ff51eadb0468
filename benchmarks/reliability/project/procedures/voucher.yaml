name: Voucher
starts: first_message
audience: owed
procedure:
  - {checkpoint: customer, text: "Shall I send your voucher?", otherwise: {say: No voucher then.}}
  - {call: send_voucher, otherwise: {say: You have had all your vouchers.}}
  - say: "Voucher {{ results.send_voucher.code }} is on its way."
  - {wait: {event: opened}, timeout: 1s, otherwise: {say: Remember to open it.}}
