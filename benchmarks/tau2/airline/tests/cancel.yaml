- name: a trip that has begun goes to staff
  tools: &tools
    get_user_details: {returns: {user_id: jo_marsh_1234, membership: gold}}
    get_reservation_details:
      returns:
        reservation_id: QQ11ZZ
        user_id: jo_marsh_1234
        cabin: economy
        insurance: "yes"
        created_at: "2024-05-01T09:00:00"
        flights: [{flight_number: HAT900, date: "2024-05-15"}]
    get_flight_status: {returns: on time}
    cancel_reservation: {returns: {status: cancelled}}
  turns:
    - &find
      customer: I am jo_marsh_1234. Please cancel QQ11ZZ.
      model:
        - start: cancel
        - set: {user_id: jo_marsh_1234}
        - {call: get_reservation_details, args: {reservation_id: QQ11ZZ}}
        - done: true
        - say: Why are you cancelling?
      expect: {step: reason}
    - customer: I have a fever.
      tools: {get_flight_status: {returns: landed}}
      model: [{set: {cancel_reason: health}}, &cancel {call: cancel_reservation, args: {reservation_id: QQ11ZZ}}]
      expect: {reply_contains: [has been flown]}
    - customer: No, that is all.
      expect: {status: escalated, called: []}

- name: insurance covers illness
  tools: *tools
  turns:
    - *find
    - customer: I have a fever.
      model: [{set: {cancel_reason: health}}, *cancel]
      expect: {status: awaiting_confirmation}

- name: insurance does not cover a change of plan
  tools: *tools
  turns:
    - *find
    - customer: My meeting moved.
      model: [{set: {cancel_reason: change_of_plan}}, *cancel]
      expect: {status: active, procedure: null, reply_contains: [health or weather]}
