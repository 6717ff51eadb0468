trigger: the customer complains about a colleague
procedure:
  main: [escalate: {team: managers, after_other_requests: true}]
