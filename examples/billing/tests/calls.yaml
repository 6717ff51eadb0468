- name: the receipt waits for the bank
  channel: phone
  tools: &tools
    find_account: {returns: {account_number: "480211", balance: 73.2}}
    send_payment_link: {returns: {payment_id: PL-31}}
    send_receipt: {returns: {}}
    start_plan: {returns: {}}
  turns:
    - customer: I want to pay my bill
      model: [set: {wants: pay}, call: send_payment_link, say: What are your account number and postcode?]
      expect: {called: [], refused: [send_payment_link], checklist: {send-the-link: locked}}
    - customer: 480211, LS6 2AB
      model:
        - &find {call: find_account, args: {account_number: "480211", postcode: LS6 2AB}}
        - call: send_payment_link
        - say: You owe £73.20. Would you like to pay it now?
      expect: {called: [find_account], checklist: [find-the-account, check-the-caller]}
    - customer: Yes, that's fine
      judge: {agreed to pay: true}
      model: [call: send_payment_link, call: send_receipt, say: A text is on its way.]
      expect:
        called: [{tool: send_payment_link, args: {amount: 73.2}}]
        status: waiting
        checklist: {send-the-link: done, wait-for-the-bank: open, send-the-receipt: locked}
    - event: {name: payment.confirmed, data: {payment_id: PL-31}}
      model: [call: send_receipt, say: Thank you. The receipt is in your inbox.]
      expect: {called: [send_receipt], status: active, checklist: {send-the-receipt: done}}

- name: a payment that never arrives goes to staff
  tools: *tools
  judge: {agreed to pay: true}
  turns:
    - {customer: "Pay 480211, LS6 2AB", model: [set: {wants: pay}, *find, call: send_payment_link]}
    - {advance: 20m, expect: {status: escalated, called: [], replies: 1}}

- name: the subagent does not ask who is calling again
  tools: *tools
  turns:
    - customer: I can't pay it all. 480211, LS6 2AB
      model: [*find, handover: instalments, say: Over how many months?]
      expect: {agent: instalments, checklist: [find-the-account, know-the-account]}
    - customer: Six
      model: [{call: start_plan, args: {months: 6}}]
      expect: {status: awaiting_confirmation, reply_contains: ["£73.20 over 6 months"]}
    - {customer: "Yes", expect: {called: [start_plan], checklist: {set-up-the-plan: done}}}
