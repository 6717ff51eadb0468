- name: empty is not found, in each of its forms, and the third miss escalates
  tools: {find_booking: [returns: [], returns: {bookings: [], count: 0}, returns: null]}
  turns:
    - {customer: B-1 broke, model: [start: faulty-bike, &find {call: find_booking, args: {booking_id: B-1}}], expect: {step: find, replies: 1}}
    - {customer: It is B-1, model: [cancel: true, start: faulty-bike, *find], expect: {step: find}}
    - {customer: B-1!, model: [*find], expect: {status: escalated, replies: 1}}

- name: a result that does not meet done_when is a miss
  tools: {find_booking: {returns: {message: no match}}}
  turns:
    - {customer: B-1 broke, model: [start: faulty-bike, *find, *find], expect: {step: find}}
    - {customer: B-1, model: [*find], expect: {status: escalated}}

- name: a number that is not found waits for a new one
  tools: {find_booking: [returns: {}, returns: {id: B-2, price: 12.5}]}
  turns:
    - {customer: Where is B-9, model: [start: booking-status, set: {booking_id: B-9}], expect: {called: [find_booking], step: look, replies: 1}}
    - {customer: Hm, expect: {called: [], step: look}}
    - customer: Sorry, b2
      model: [set: {booking_id: B-2}]
      expect: {called: [{tool: find_booking, args: {booking_id: B-2}}], reply_contains: ["€12.50"], replies: 1}

- name: a look-up that always fails is tried three times, with one message
  tools: {find_booking: {fails: The database is down}}
  turns:
    - customer: Where is B-9
      model: [start: booking-status, set: {booking_id: B-9}]
      expect: {called: [find_booking, find_booking, find_booking], status: escalated, replies: 1}

- name: an identifier cannot be made up
  turns:
    - customer: My booking is B-100
      model: [start: booking-status, set: {booking_id: B-10}, cancel: true, start: faulty-bike, {call: find_booking, args: {booking_id: B-10}}]
      expect: {called: [], refused: [booking_id, find_booking]}

- name: one record is the result, and among several the model picks
  tools: {list_bookings: [returns: [{id: B-7}], returns: [{id: B-1}, {id: B-2}]]}
  turns:
    - {customer: a@b.example, model: [start: which-booking, &list {call: list_bookings, args: {email: a@b.example}}], expect: {reply_contains: [It is B-7]}}
    - {customer: And again, model: [start: which-booking, *list, done: true, pick: 2], expect: {step: list, refused: [done, pick]}}
    - {customer: The second, model: [pick: 1], expect: {reply_contains: [It is B-2]}}

- name: accepted is not done, and only its own event completes it
  tools: {take_deposit: {returns: {deposit_id: D-1}}}
  turns:
    - {customer: Take it, model: [start: deposit, done: true], expect: {called: [take_deposit], status: waiting, step: take, replies: 1}}
    - {event: {name: deposit.paid, data: {deposit_id: D-2}}, expect: {step: take, replies: 0}}
    - {customer: Anything?, model: [call: take_deposit], expect: {called: [], status: waiting, replies: 1}}
    - {event: {name: deposit.paid, data: {deposit_id: D-1}}, expect: {reply_contains: [has arrived], step: pickup, status: waiting}}
    - {event: {name: bike.ready, data: {rack: 4}}, expect: {reply_contains: [rack 4], outcome: completed}}

- name: work that is never confirmed goes to staff
  tools: {take_deposit: {returns: {}}}
  turns:
    - {customer: Take it, model: [start: deposit]}
    - {advance: 14m, expect: {status: waiting}}
    - {advance: 1m, expect: {status: escalated, replies: 1}}

- name: a wait that times out runs its otherwise
  tools: {take_deposit: {returns: {}}}
  turns:
    - {customer: Take it, model: [start: deposit]}
    - event: deposit.paid
    - {advance: 2h, expect: {reply_contains: [late], outcome: failed, status: active}}

- name: code sees the engine's clock and calls reads through the gate
  now: 2027-03-10T23:30:00Z
  customer: {name: Ada, free_from: 2027-03-14}
  tools: {blocklist: [returns: {listed: false}, returns: {listed: true}]}
  turns:
    - {customer: Cargo bike, model: [start: screening], expect: {called: [{tool: blocklist, args: {name: Ada}}], reply_contains: [in 3 days]}}
    - {customer: Another, model: [start: screening], expect: {reply_contains: [cannot rent], reply_lacks: [free in]}}

- name: code that raises escalates
  turns:
    - {customer: Cargo bike, model: [start: screening], expect: {status: escalated, outcome: error, replies: 1}}

- name: for_each runs its steps for every item, in exact decimals
  tools:
    find_booking: {returns: {id: B-1, extras: [{id: X-1, price: 0.1}, {id: X-2, price: 0.2}]}}
    drop_extra: {returns: {}}
  turns:
    - customer: Drop all on B-1
      model: [start: all-extras, *find]
      expect: {called: [find_booking, {tool: drop_extra, args: {extra_id: X-1}}, {tool: drop_extra, args: {extra_id: X-2}}], reply_contains: ["€0.30"]}

- name: figures and claims that nothing backs are withheld
  now: 2027-03-10T10:00:00Z
  tools: {find_booking: {returns: {id: B-1, price: 60, ended: 2027-03-08}}}
  judge: {unbacked claim: true}
  turns:
    - customer: B-1 broke
      model:
        - start: faulty-bike
        - *find
        - say: You will get €75 back.
        - say: Your reference is R-5531.
        - say: I have refunded your booking.
        - say: I'm transferring you to a colleague.
        - say: The booking cost €60. What went wrong?
      expect: {refused: 4, replies: 1, reply_contains: ["€60"], status: active}
    - customer: Get me a person
      model: [say: I'm transferring you to a colleague., escalate: asked for a person]
      expect: {status: escalated, replies: 1, reply_contains: [transferring]}
