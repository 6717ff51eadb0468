# About the file.
---
name:   "Awkward"   # beside the name
examples: [one, 'two, too',
  three]
owner: somebody
procedure:
  # above main
  main:
    # above the first
    - Greet them.   # beside the first

    - id: find
      # inside find
      do: >-
        Find it with
        @look_up.
      with: {n: 1.0, big: 12345678901234567890, zip: 007}
      otherwise: {escalate: {team: desk}}  # beside otherwise
    -   do: |  # beside the bar
          Two lines,
          # and this is text.
        mystery: [1, 2]
    - decide:
      - if: {rule: 'a == "b"'} # beside the rule
        then: [{goto: late}, end, goto: late]
      - if: they are cross
        then:
          say: "Sorry ☂" # beside sorry
      - else:
    - {call: pay, otherwise: [{say: No.}, <end />]}
    - Tell them this: it is done
    - for_each: items
      steps: [
        # inside brackets
        {note: one},
        "two and more"
      ]
        # below the loop
    -
      # after a dash
      wait: message
    - prompt: Pick.
      tools:
        - {name: a, then: end}
        - id: b
          branch:
            - if: {audience: gold}
              tools: [{ref: a}]
            - else: []
  "late":
  - 'It''s late.'
  - escalate
# At the end.
