- name: the model can withhold consent and never grant it
  now: &now 2027-03-10T10:00:00Z
  tools: &tools
    find_booking: {returns: {id: B-1, price: 300, ended: 2027-03-08}}
    pay_back: {returns: {reference: P-4}}
    opening_hours: {returns: {open: "9 to 6"}}
  turns:
    - &drafted
      customer: The chain broke on B-1, not on B-2. Money please
      model:
        - start: faulty-bike
        - &find {call: find_booking, args: {booking_id: B-1}}
        - set: {fault: chain, remedy: money}
        - &pay {call: pay_back, args: {booking_id: B-1, amount: 40}}
        - consent: "yes"
      expect: {called: [find_booking], status: awaiting_confirmation, step: agree, reply_contains: ["€40.00", B-1]}
    - {customer: "Yes, but to my other card", model: [consent: "yes"], expect: &again {called: [], status: awaiting_confirmation, replies: 1, choices: ["Yes", "No"]}}
    - {customer: "Yes, 45 is fine", model: [consent: "yes"], expect: *again}
    - {customer: "Yes, go ahead. How long does it take?", model: [consent: unclear], expect: *again}
    - {customer: "Yes, go ahead. How long does it take?", model: [consent: "yes"], expect: {called: [pay_back], step: close}}
    - {customer: "yes", model: [*pay], expect: {called: [], refused: [pay_back]}}

- name: any change asks again, and what runs is what was shown
  now: *now
  tools: *tools
  turns:
    - *drafted
    - customer: No, I want 55
      model: [consent: "no", {call: pay_back, args: {booking_id: B-1, amount: 55}}]
      expect: {called: [], status: awaiting_confirmation, reply_contains: ["€55.00"], reply_lacks: ["40"]}
    - {customer: "Oui, merci", model: [*pay], expect: {called: [{tool: pay_back, args: {amount: 55}}]}}

- name: a no ends the procedure with an explanation
  now: *now
  tools: *tools
  turns:
    - *drafted
    - {customer: No thanks, expect: {called: [], status: active, procedure: null, outcome: failed, replies: 1}}

- name: a question that has expired is asked again
  now: *now
  tools: *tools
  turns:
    - *drafted
    - {advance: 2d, expect: {replies: 0}}
    - {customer: "yes", expect: {called: [], status: awaiting_confirmation, reply_contains: ["€40.00"]}}
    - {customer: "yes", expect: {called: [pay_back]}}

- name: a side question is answered, and the question comes again
  now: *now
  tools: *tools
  turns:
    - *drafted
    - {customer: When are you open?, model: [call: opening_hours, say: From 9 to 6.], expect: {replies: 2, status: awaiting_confirmation}}
    - {customer: Sign me up for news, model: [start: newsletter, say: Your name?], expect: {procedure: newsletter, status: active, replies: 1}}
    - {customer: "yes", expect: {called: []}}
    - {customer: Forget the news, model: [cancel: true], expect: {procedure: faulty-bike, status: awaiting_confirmation, reply_contains: ["€40.00"]}}
    - {customer: "yes", expect: {called: [pay_back]}}

- name: the write must be about the booking that was checked, within its gate and not negative
  now: *now
  tools: *tools
  turns:
    - customer: B-1 and B-2
      model:
        - start: faulty-bike
        - *find
        - set: {fault: chain, remedy: money}
        - {call: pay_back, args: {booking_id: B-2, amount: 40}}
        - {call: pay_back, args: {booking_id: B-1, amount: lots}}
        - {call: pay_back, args: {booking_id: B-1, amount: -5}}
        - {call: pay_back, args: {booking_id: B-1, amount: 300.01}}
      expect: {called: [find_booking], refused: 4, status: active, reply_contains: [more than the booking cost]}

- name: above the limit staff approve that one call
  now: *now
  tools: *tools
  turns:
    - *drafted
    - {customer: Make it 250, model: [{call: pay_back, args: {booking_id: B-1, amount: 250}}]}
    - {customer: "yes", expect: {called: [], status: awaiting_approval, reply_contains: [being reviewed], replies: 1}}
    - {customer: Any news?, model: [&more {call: pay_back, args: {booking_id: B-1, amount: 290}}, say: Not yet.], expect: {status: awaiting_approval, reply_contains: [being reviewed], replies: 1}}
    - {customer: Sign me up meanwhile, model: [start: newsletter, say: Your name?], expect: {procedure: newsletter}}
    - {approval: approve, model: [*more, say: It is paid., done: true], expect: {called: [{tool: pay_back, args: {amount: 250}}], procedure: newsletter}}

- name: a checkpoint for both asks the customer, then staff, and only then speaks of paying
  tools: *tools
  turns:
    - &both {customer: All of B-1, model: [start: big-payback, *find], expect: {status: awaiting_confirmation, reply_contains: ["€300.00 back"], reply_lacks: [paying]}}
    - &agreed {choice: "Yes", expect: {status: awaiting_approval, called: [], reply_lacks: [paying]}}
    - {approval: approve, expect: {called: [pay_back], reply_contains: [paying now, P-4], replies: 2, outcome: completed}}
    - *both
    - *agreed
    - {approval: reject, expect: {called: [], reply_contains: ["nothing was paid: rejected"], replies: 1, outcome: failed}}

- name: an approval that comes too late pays nothing
  tools: *tools
  turns:
    - *both
    - *agreed
    - {advance: 3h, expect: {reply_contains: [timeout], status: active}}
    - {approval: approve, expect: {called: []}}

- name: after a takeover the agent sends and calls nothing until it is handed back
  tools: *tools
  turns:
    - *both
    - {staff: Let me look, expect: {status: with_staff, replies: 0}}
    - {customer: "yes", model: [say: Hello], expect: {called: [], replies: 0}}
    - {handback: true, expect: {replies: 0}}
    - {customer: "yes", expect: {called: [], status: awaiting_confirmation}}
    - *agreed
    - staff: One moment
    - {approval: approve, expect: {called: [], replies: 0}}
    - {handback: true, expect: {called: [pay_back], reply_contains: [P-4]}}

- name: the same write a second time needs approval
  now: *now
  tools: *tools
  turns:
    - *drafted
    - {customer: "yes", model: [say: Paid., done: true], expect: {called: [pay_back]}}
    - *drafted
    - {customer: "yes", expect: {called: [], status: awaiting_approval}}
    - {approval: reject, expect: {called: [], procedure: null, status: active, replies: 1}}

- name: an idempotent write is tried again
  now: *now
  tools: {find_booking: {returns: {id: B-1, price: 300, ended: 2027-03-08}}, pay_back: [times_out: true, returns: {}]}
  turns:
    - *drafted
    - {customer: "yes", expect: {called: [pay_back, pay_back], step: close}}

- name: any other write that times out has an unknown outcome
  tools: {send_code: {times_out: true}}
  turns:
    - {customer: I moved, model: [start: move-house], expect: {called: [send_code], status: escalated, replies: 1}}

- name: consent is used once, so a failed write asks again
  now: *now
  tools: {find_booking: {returns: {id: B-1, price: 300, ended: 2027-03-08}}, free_day: [fails: Sold out, returns: {}]}
  turns:
    - {customer: B-1, model: [start: faulty-bike, *find, set: {fault: chain, remedy: day}]}
    - {customer: "yes", expect: {called: [free_day], status: awaiting_confirmation, replies: 1}}
    - {customer: "yes", expect: {called: [free_day], step: close}}

- name: a limit covers the sum of the calls
  customer: {id: c-1, plan: member}
  tools: {voucher: {returns: {}}}
  turns:
    - customer: I waited an hour
      model:
        - start: sorry
        - done: true
        - {call: voucher, args: {amount: 29.7}}
        - {call: voucher, args: {amount: 0.31}}
        - &little {call: voucher, args: {amount: 0.1}}
        - *little
        - *little
        - done: true
      expect: {called: [voucher, voucher, voucher], refused: [done, voucher, voucher], outcome: completed}

- name: several calls of one step share one question
  tools: {find_booking: {returns: {id: B-1, extras: [{id: X-1}, {id: X-2}]}}, drop_extra: {returns: {}}}
  turns:
    - customer: No helmet or basket on B-1
      model: [start: extras, *find, {call: drop_extra, args: {extra_id: X-1}}, {call: drop_extra, args: {extra_id: X-2}}, done: true]
      expect: {called: [find_booking], replies: 1, reply_contains: [X-1, X-2]}
    - {customer: "yes", model: [done: true], expect: {called: [drop_extra, drop_extra], reply_contains: [gone]}}

- name: a message that is delivered twice is handled once
  now: *now
  tools: *tools
  turns:
    - {customer: "yes", id: m-1}
    - *drafted
    - {customer: "yes", id: m-1, expect: {called: [], replies: 0, status: awaiting_confirmation}}
