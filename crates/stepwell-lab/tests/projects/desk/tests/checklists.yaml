- name: an irreversible tool stays locked until every earlier step is done
  tools: &tools {find_guest: {returns: {guest_id: G-1}}, book_room: {returns: {}}, order_taxi: {returns: {}}}
  turns:
    - customer: I am G-1, not G-2
      model: [&book {call: book_room, args: {guest_id: G-1}}, set: {wish: room}, *book, done: true]
      expect: {called: [], refused: [book_room, book_room, done], checklist: {find-the-guest: open, ask-for-the-passport: skipped, mention-the-lift: skipped, book-it: locked}}
    - customer: Go on
      model: [&find {call: find_guest, args: {guest_id: G-1}}, show: map, *book]
      expect: {called: [find_guest], checklist: [find-the-guest]}
    - {customer: Which room?, model: [&card {show: room-card, args: {room: attic}}, *book], expect: {called: [], shown: [room-card], checklist: [find-the-guest, show-the-room]}}
    - {customer: The rate is fine, judge: {nightly rate: true}, expect: {checklist: {agree-the-price: done, book-it: open}}}
    - {customer: Book G-2, model: [{call: book_room, args: {guest_id: G-2}}, *book], expect: {called: [{tool: book_room, args: {guest_id: G-1}}], checklist: {book-it: done}}}

- name: a verdict is not reused after the customer has written
  tools: *tools
  judge: &agreed {nightly rate: true}
  turns:
    - &ready {customer: G-1, model: [set: {wish: room}, *find, *card]}
    - {customer: On second thought no, judge: {nightly rate: false}, model: [*book], expect: {called: [], checklist: {agree-the-price: open}}}
    - {customer: All right, judge: {nightly rate: timeout}, model: [*book], expect: {called: [], status: active}}
    - {customer: I said all right, judge: *agreed, model: [*book], expect: {called: [book_room]}}

- name: a step that comes to apply holds the lock
  tools: *tools
  judge: *agreed
  turns:
    - *ready
    - {customer: I use a wheelchair, judge: {cannot climb: true}, model: [*book], expect: {called: [], checklist: {mention-the-lift: open}}}
    - {customer: I am from Peru, judge: {there is a lift: true}, model: [set: {abroad: true}, *book], expect: {called: [], checklist: {ask-for-the-passport: open}}}
    - {customer: Lima, judge: {passport was issued: true}, model: [*book], expect: {called: [book_room]}}

- name: the lock holds in a subagent and in a flow, and progress survives a handover
  tools: *tools
  turns:
    - *ready
    - {customer: It is late, model: [handover: porter, *book], expect: {called: [], agent: porter, checklist: [find-the-guest, show-the-room]}}
    - {customer: Hurry, model: [start: quick-room, *book], expect: {called: [], procedure: quick-room}}
    - {customer: The rate is fine, judge: *agreed, model: [*book], expect: {called: [book_room], outcome: completed}}

- name: a tool stays locked while its procedure is not armed
  tools: *tools
  judge: {destination: true}
  turns:
    - {customer: A taxi, model: [call: order_taxi, set: {wish: room}, call: order_taxi], expect: {called: [], refused: 2}}

- name: a late checker lets a call through only where the author allows it
  tools: *tools
  turns:
    - {customer: A taxi, model: [set: {wish: taxi}, call: order_taxi], expect: {called: []}}
    - {customer: To the station, judge: {destination: timeout}, model: [call: order_taxi], expect: {called: [order_taxi]}}

- name: empty results are counted, and the limit is enforced
  tools: {find_guest: {returns: []}}
  turns:
    - {customer: G-1, model: [set: {wish: room}, *find], expect: {status: active, checklist: {find-the-guest: open}}}
    - {customer: G-1, model: [*find], expect: {status: escalated, replies: 1}}

- name: a search that finds nothing does not release the tool for that record
  tools: {find_guest: [returns: {guest_id: G-1}, returns: []], book_room: {returns: {}}}
  judge: *agreed
  turns:
    - *ready
    - customer: Make that G-2
      model: [{call: find_guest, args: {guest_id: G-2}}, {call: book_room, args: {guest_id: G-2}}]
      expect: {called: [find_guest], refused: [book_room], checklist: {find-the-guest: done}}
