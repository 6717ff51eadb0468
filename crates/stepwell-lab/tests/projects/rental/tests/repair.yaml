- name: a malformed email does not cost the name, and a correction asks nothing twice
  turns:
    - {customer: "Ada, ada.example", model: [start: newsletter, set: {name: Ada, email: ada.example}], expect: {step: email, vars: {name: Ada, email: null}}}
    - {customer: a@b.example, model: [set: {email: a@b.example}], expect: {status: awaiting_confirmation, step: read-back, reply_contains: [Ada, a@b.example]}}
    - {customer: It is Adah, model: [set: {name: Adah}], expect: {status: awaiting_confirmation, reply_contains: [Adah, a@b.example]}}
    - {customer: "yes", expect: {notes: [Adah at a@b.example], outcome: completed}}

- name: another booking goes through the conditions again and drops what depended on the first
  now: &now 2027-03-10T10:00:00Z
  tools:
    find_booking:
      - &recent {returns: {id: B-1, price: 60, ended: 2027-03-08}}
      - *recent
      - returns: []
      - returns: {id: B-2, price: 80, ended: 2027-03-09}
      - returns: {id: B-3, price: 80, ended: 2027-01-01}
  turns:
    - &drafted {customer: B-1, model: [start: faulty-bike, &find {call: find_booking, args: {booking_id: B-1}}, set: {fault: chain, remedy: day}]}
    - {customer: Check B-1 again, model: [*find], expect: {status: awaiting_confirmation}}
    - {customer: Or B-9, model: [{call: find_booking, args: {booking_id: B-9}}], expect: {status: awaiting_confirmation, reply_contains: [B-1]}}
    - {customer: It was B-2, model: [{call: find_booking, args: {booking_id: B-2}}], expect: {status: active, step: ask, vars: {remedy: null}}}
    - {customer: "No, B-3", model: [{call: find_booking, args: {booking_id: B-3}}], expect: {reply_contains: [14 days], outcome: ended}}

- name: a changed choice takes the other branch, but never after the write
  now: *now
  tools: {find_booking: *recent, pay_back: {returns: {}}}
  turns:
    - *drafted
    - {customer: Rather money, model: [set: {remedy: money}, {call: pay_back, args: {booking_id: B-1, amount: 60}}], expect: {vars: {fault: chain}, reply_contains: ["€60.00"]}}
    - {customer: "yes", model: [say: Paid.], expect: {called: [pay_back], step: close}}
    - {customer: A day after all, model: [set: {remedy: day}, back: ask, *find], expect: {called: [], refused: 3, step: close, vars: {remedy: money}}}

- name: back reopens a step
  now: *now
  tools: {find_booking: *recent}
  turns:
    - *drafted
    - {customer: Let me think again, model: [back: close, back: ask], expect: {refused: [close], step: ask, status: active, vars: {remedy: null}}}

- name: a sub-procedure sends one code, runs once, and its values are frozen
  tools: {send_code: {returns: {}}, check_code: [returns: {verified: false}, returns: {verified: true}], change_address: {returns: {}}}
  turns:
    - {customer: I moved, model: [start: move-house], expect: {called: [send_code], procedure: verify, step: code, replies: 1}}
    - {customer: "111", model: [set: {code: "111"}], expect: {called: [check_code], step: check}}
    - {customer: "222", model: [set: {code: "222"}], expect: {called: [check_code], procedure: move-house, step: change}}
    - customer: Canal 5
      model: [set: {code: "333"}, {call: change_address, args: {address: Canal 5}}]
      expect: {refused: [code], reply_contains: [will be Canal 5], reply_lacks: [details]}
    - {customer: "yes", expect: {called: [change_address], outcome: completed}}
    - {customer: Moved again, model: [start: move-house], expect: {called: [], step: change, vars: {code: "222"}}}

- name: a failed identity check does not return into the write
  tools: {send_code: {returns: {}}, check_code: {returns: {verified: false}}}
  turns:
    - {customer: "I moved, 111", model: [start: move-house, set: {code: "111"}]}
    - customer: "222"
      model: [set: {code: "222"}, {call: change_address, args: {address: Canal 5}}]
      expect: {called: [check_code], reply_contains: [not it (failed), colleague], reply_lacks: [went wrong], status: escalated}

- name: an interruption has its own variables, and the first request resumes at its step
  now: *now
  tools: {find_booking: [*recent, returns: {id: B-5, price: 9}], free_day: {returns: {}}}
  turns:
    - {customer: B-1, model: [start: faulty-bike, *find, set: {fault: chain}]}
    - {customer: What did B-5 cost?, model: [start: booking-status, set: {booking_id: B-5}, say: Money or a day?], expect: {replies: 2, step: ask, vars: {fault: chain, booking_id: null}}}
    - {customer: A day, model: [set: {remedy: day}]}
    - {customer: "yes", expect: {called: [{tool: free_day, args: {booking_id: B-1}}]}}

- name: two requests are served one after the other, and a handoff can wait for them
  tools: {find_booking: *recent}
  turns:
    - {customer: Rude staff. And what about my booking?, model: [queue: booking-status, start: complaint, say: Which booking?], expect: {status: active, procedure: booking-status}}
    - {customer: B-1, model: [set: {booking_id: B-1}], expect: {reply_contains: ["€60.00"], status: escalated, team: managers}}

- name: an unclear request is asked about, and the button starts it
  turns:
    - {customer: About my booking, model: [clarify: [booking-status, which-booking, verify]], expect: {procedure: null, replies: 1, choices: [Booking status, Which booking]}}
    - {choice: Which booking, expect: {procedure: which-booking}}

- name: a customer who gives up is let go
  turns:
    - {customer: News please, model: [start: newsletter]}
    - {customer: Never mind, model: [cancel: true], expect: {procedure: null, outcome: cancelled, status: active, replies: 1}}

- name: the engine's own words follow the customer's language
  turns:
    - {customer: Ich möchte bitte mit einem Menschen sprechen, model: [escalate: wants a person], expect: {replies: 1, reply_lacks: [colleague]}}

- name: silence and outside events start procedures
  customer: {plan: member}
  turns:
    - {customer: News please, model: [start: newsletter, say: Your name?]}
    - {advance: 2d, expect: {replies: 0}}
    - {advance: 9d, expect: {reply_contains: [still there], replies: 1, step: name}}
    - {event: {name: bike.recalled, data: {bike: 17}}, expect: {reply_contains: [bike 17], replies: 1, step: name}}
    - {event: something.else, expect: {replies: 0}}

- name: a sub-procedure that spends its attempts goes to the otherwise of its run
  tools: {find_booking: {fails: The database is down}}
  turns:
    - customer: I lost the key of B-1
      model: [start: lost-key, set: {booking_id: B-1}]
      expect: {status: active, outcome: failed, replies: 1, reply_contains: [shop (failed)], vars: {booking_id: B-1}}
