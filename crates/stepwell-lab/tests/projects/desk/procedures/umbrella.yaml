trigger: the guest wants an umbrella
procedure:
  main:
    - {id: photo, do: Ask for a photo of the room key., done_when: {rule: size(attachments) > 0}}
    - call: lend_umbrella
