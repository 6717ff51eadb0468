- name: within hours a handoff says nothing of them
  now: 2027-03-12T16:59:00
  turns:
    - {customer: A person please, model: &ask [escalate: asked], expect: {replies: 1, reply_lacks: [away]}}

- name: outside hours the customer is told once when staff return, holidays left out
  now: 2027-03-12T17:00:00
  turns:
    - {customer: A person please, model: *ask, expect: {replies: 1, reply_contains: [colleague, "Tuesday at 09:00 (CET)"]}}
    - {customer: Hello?, expect: {replies: 0}}
    - {advance: 3d, expect: {status: escalated}}

- name: over lunch, in the customer's language
  now: 2027-03-11T12:30:00
  turns:
    - {customer: Ich möchte bitte mit einem Menschen sprechen, model: *ask, expect: {reply_contains: ["Donnerstag um 13:00"]}}

- name: a silent conversation is closed, and a late yes then pays nothing
  tools: {lend_umbrella: {returns: {}}}
  turns:
    - {customer: An umbrella, model: [start: umbrella], expect: {step: photo}}
    - {customer: Here, attachments: [{name: room-key.jpg}], expect: {status: awaiting_confirmation}}
    - {advance: 59m, expect: {status: awaiting_confirmation}}
    - {advance: 1m, expect: {status: closed, procedure: null, replies: 1, reply_contains: [closing]}}
    - {customer: "yes", expect: {called: [], status: active, replies: 1}}
    - {advance: 2h, expect: {status: closed, replies: 0}}

- name: a tool that is switched off does not run, and its step goes to staff
  turns:
    - {customer: Wake me, model: [call: wake_up_call], expect: {called: [], refused: 1, offered: [find_guest, book_room, order_taxi]}}
    - {customer: Please, model: [start: wake-up], expect: {called: [], status: escalated, replies: 1}}
