starts: never
once: true
procedure:
  main:
    - call: send_code
    - say: What is the code that we texted you?
    - {id: code, do: Get the code., collect: {code: {type: string}}}
    - {id: check, call: check_code, with: {code: "{{ code }}"}, attempts: 2, otherwise: [say: "That is not it ({{ failure.kind }})."]}
