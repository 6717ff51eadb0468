- name: an item must be one of those in the record that was checked
  tools:
    find_booking: &open {returns: {id: B-1, open: true, extras: [{extra_id: X-1}]}}
    drop_extra: {returns: {}}
  turns:
    - customer: Take X-1 off B-1, or X-7
      model: [start: checked-extra, &find {call: find_booking, args: {booking_id: B-1}}, &other {call: drop_extra, args: {extra_id: X-7}}]
      expect: {called: [find_booking], refused: [drop_extra]}
    - {customer: X-1 then, model: [{call: drop_extra, args: {extra_id: X-1}}], expect: {called: [drop_extra]}}

- name: a look-up that finds nothing does not untie the write
  tools: {find_booking: [*open, returns: []]}
  turns:
    - customer: Take X-7 off B-1 or B-9
      model: [start: checked-extra, *find, {call: find_booking, args: {booking_id: B-9}}, *other]
      expect: {called: [find_booking, find_booking], refused: [drop_extra], step: drop}

- name: picking the same record again goes on, and after a write no other can be picked
  tools:
    list_bookings: &several {returns: [{id: B-1, open: true}, {id: B-2, open: false}]}
    send_code: {returns: {}}
    drop_extra: {returns: {}}
  turns:
    - &picked {customer: a@b.example, model: [start: second-look, &list {call: list_bookings, args: {email: a@b.example}}, pick: 0], expect: {step: again}}
    - {customer: The same, model: [*list, pick: 0], expect: {called: [list_bookings, send_code], step: last}}
    - {customer: The other, model: [*list, pick: 1], expect: {called: [list_bookings], refused: 1, step: last}}
    - {customer: The first, model: [pick: 0], expect: {called: [{tool: drop_extra, args: {extra_id: B-1}}]}}

- name: picking another record goes through the conditions again
  tools: {list_bookings: *several}
  turns:
    - *picked
    - {customer: The other, model: [*list, pick: 1], expect: {called: [list_bookings], status: escalated}}

- name: after a write, the same search cannot bring in another record
  tools:
    list_bookings: [&first {returns: [{id: B-1, open: true}]}, *first, returns: [{id: B-2, open: false}]]
    send_code: {returns: {}}
  turns:
    - customer: a@b.example
      model: [start: second-look, *list, *list, *list]
      expect: {called: [list_bookings, list_bookings, send_code, list_bookings], step: last}

- name: a switch to a procedure that is already done does not return to the caller
  tools: {send_code: {returns: {}}, check_code: {returns: {verified: true}}}
  turns:
    - {customer: A voucher please, model: [start: after-detour]}
    - {customer: "111", model: [set: {code: "111"}], expect: {called: [check_code], outcome: ended}}

- name: a retry that is answered with a failure leaves the outcome unknown
  now: 2027-03-10T10:00:00Z
  tools:
    find_booking: {returns: {id: B-1, price: 60, ended: 2027-03-08}}
    pay_back: [times_out: true, returns: {ok: false}]
  turns:
    - customer: B-1
      model: [start: faulty-bike, *find, set: {fault: chain, remedy: money}, {call: pay_back, args: {booking_id: B-1, amount: 60}}]
    - {customer: "yes", expect: {status: escalated, replies: 1}}

- name: a rule that reads an empty look-up ties the write to what was looked up
  tools: {find_booking: {returns: []}}
  turns:
    - {customer: Take X-7 off B-1, model: [start: unlisted, *find, *other], expect: {called: [find_booking], refused: [drop_extra]}}

- name: a changed draft under a shared limit is asked about again
  customer: {id: c-1}
  turns:
    - &drafted {customer: A voucher, model: [start: sweetener, {call: voucher, args: {amount: 5}}]}
    - {staff: One moment}
    - {handback: true}
    - {customer: Make it 7, model: [{call: voucher, args: {amount: 7}}], expect: {status: awaiting_confirmation, reply_contains: ["7.00"]}}

- name: a draft does not outlive the record that it rests on
  customer: {id: c-1}
  tools: {list_bookings: *several}
  turns:
    - *drafted
    - {customer: Which bookings do I have, model: [*list], expect: {status: active}}

- name: a record that a condition turned down does not come back after another has passed
  tools:
    find_booking: [&good {returns: {id: B-1, open: true}}, returns: {id: B-2, open: false}, *good]
    free_day: {returns: {}}
  turns:
    - customer: B-1, or rather B-2
      model: [start: try-another, *find, {call: find_booking, args: {booking_id: B-2}}]
      expect: {called: [find_booking, find_booking], reply_contains: [closed]}
    - {customer: B-1 then, model: [*find], expect: {called: [find_booking], step: again}}
    - {customer: Go on, model: [*find], expect: {called: [find_booking, {tool: free_day, args: {booking_id: B-1}}]}}
