trigger: the guest wants to be woken
procedure:
  main: [Use @wake_up_call.]
