# `model` scripts what the model does, so these scenarios need no model and no network.
- name: an unused item is taken back after a yes
  turns:
    - customer: I want to return order 5512
      model:
        - start: return-item
        - set: {order_number: "5512"}
        - say: Of course. Is the item unused or used?
      expect: {step: condition}
    - customer: Unused
      model:
        - set: {condition: unused}
      expect: {status: awaiting_confirmation}
    - customer: "Yes"
      expect: {procedure: null, reply_contains: [noted the return of order 5512]}

- name: a used item goes to staff
  turns:
    - customer: Can I send back order 5512? I wore the shoes twice.
      model:
        - start: return-item
        - set: {order_number: "5512"}
        - set: {condition: used}
      expect: {status: escalated, team: returns}
