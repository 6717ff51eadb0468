- name: a customer who gives everything at once is asked only to confirm
  now: &now 2027-03-10T10:00:00Z
  tools: &tools
    find_booking: {returns: {id: B-1, price: 60, ended: 2027-03-08}}
    free_day: {returns: {reference: F-9}}
    pay_back: {returns: {reference: P-4}}
    opening_hours: {returns: {open: "9 to 6"}}
  turns:
    - customer: The chain broke on booking B-1, I'd like a free day
      model:
        - start: faulty-bike
        - set: {fault: chain, remedy: day}
        - &find {call: find_booking, args: {booking_id: B-1}}
        - say: This is never sent.
      expect: {called: [find_booking], status: awaiting_confirmation, step: agree, replies: 1, reply_contains: [free rental day, B-1], choices: ["Yes", "No"]}
    - customer: yes please
      model: [say: Your free day has reference F-9., done: true]
      expect: {called: [{tool: free_day, args: {booking_id: B-1}}], status: active, procedure: null, outcome: completed, replies: 1}

- name: no step is jumped over, and half an answer keeps the step open
  now: *now
  tools: *tools
  turns:
    - customer: Just pay back 60 for B-1
      model:
        - &pay {call: pay_back, args: {booking_id: B-1, amount: 60}}
        - start: faulty-bike
        - *pay
        - done: true
        - set: {verified: true}
      expect: {called: [], step: find, refused: [pay_back, pay_back, done, set], replies: 1, offered: [find_booking, opening_hours]}
    - customer: The brakes failed
      model: [*find, set: {fault: brakes, remedy: gold}, done: true, say: Money or a free day?]
      expect: {step: ask, vars: {fault: brakes, remedy: null}, refused: [remedy, done]}

- name: a rule is not the model's to decide
  now: 2027-03-23T10:00:00Z
  tools: *tools
  turns:
    - customer: B-1 was faulty
      model: [start: faulty-bike, *find, *pay]
      expect: {called: [find_booking], reply_contains: [14 days], outcome: ended, procedure: null}

- name: a language condition goes to the checker
  now: *now
  tools: *tools
  judge: {injured: true}
  turns:
    - customer: I fell off B-1 and broke my arm
      model: [start: faulty-bike, *find, say: Dropped.]
      expect: {status: escalated, team: safety, replies: 1, reply_lacks: [dropped]}
    - customer: Hello?
      model: [say: Never sent.]
      expect: {status: escalated, replies: 0}

- name: a condition that cannot be decided in time escalates
  now: *now
  tools: *tools
  judge: {injured: timeout}
  turns:
    - {customer: B-1 broke, model: [start: faulty-bike, *find], expect: {status: escalated, outcome: error, replies: 1}}

- name: an error in a rule escalates with one notice
  tools: {find_booking: {returns: {id: B-1}}}
  turns:
    - {customer: B-1 broke, model: [start: faulty-bike, *find], expect: {status: escalated, outcome: error, replies: 1}}

- name: a loop that never waits spends its budget
  turns:
    - {customer: Go, model: [start: circles], expect: {status: escalated, replies: 2}}

- name: eight refused moves escalate
  turns:
    - customer: B-1
      model: [*pay, *pay, *pay, *pay, *pay, *pay, *pay]
      expect: {status: active, replies: 1}
    - customer: B-1
      model: [*pay, *pay, *pay, *pay, *pay, *pay, *pay, *pay]
      expect: {status: escalated, replies: 1, called: []}

- name: an audience decides who may start, and a missing field is not a member
  turns:
    - {customer: I waited, model: [start: sorry, start: verify], expect: {procedure: null, refused: [sorry, verify]}}

- name: a step that begins with Confirm waits for an answer, and a sentence can end a step
  tools: *tools
  turns:
    - customer: Upgrade B-1
      model: [start: terms, *find, say: Is it the 8th?, done: true]
      expect: {step: confirm, refused: [done]}
    - customer: It is
      model: [done: true, say: The insurance covers theft., done: true]
      expect: {step: explain, called: []}
    - customer: Got it
      judge: {understood the insurance: true}
      expect: {called: [free_day], procedure: newsletter, step: name}

- name: a first-message procedure with buttons needs no model
  channel: kiosk
  turns:
    - {customer: Hi, expect: {procedure: welcome, step: size, replies: 1, choices: [Small, Large]}}
    - {choice: Large, expect: {reply_contains: [a large one], replies: 1}}
    - {customer: Thanks, expect: {reply_contains: [enjoy], replies: 1, procedure: null}}
    - {customer: Hi again, expect: {procedure: null, replies: 1}}

- name: a plain-language procedure runs on the same engine
  tools: *tools
  turns:
    - {customer: Flat tyre on B-1, model: [start: puncture, *find, say: Day or money?], expect: {step: 3, status: active}}
    - {customer: Money, model: [*pay, say: At most €50.], expect: {refused: [pay_back], step: 3}}
    - customer: Fine
      model: [{call: pay_back, args: {booking_id: B-1, amount: 50}}]
      expect: {status: awaiting_confirmation, reply_contains: ["€50.00"], step: 3}
    - {choice: "Yes", model: [say: Ride on!, done: true], expect: {called: [pay_back], outcome: completed}}

- name: a branch that explains and hands off does both
  tools: *tools
  judge: {slashed: true}
  turns:
    - {customer: Someone cut the tyre of B-1, model: [start: puncture, *find, say: Did you see who?], expect: {status: active, step: 2}}
    - {customer: "No", model: [say: Insurance deals with this., done: true], expect: {status: escalated, team: claims, replies: 2}}
