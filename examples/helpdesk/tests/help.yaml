- name: an answer names its article, a cause follows, and then a person
  customer: {email: sam@mail.example}
  turns:
    - customer: How do I pair a lamp?
      model:
        - {call: search_knowledge, args: {query: pair a lamp}}
        - {call: answer, args: {content: Hold the button for five seconds until it blinks blue.}}
      expect: {called: [search_knowledge], replies: 1, reply_contains: [five seconds, "Source: Pairing a lamp"]}
    - customer: It blinks and then nothing happens
      model: [{call: suggest_cause, args: {content: Your Wi-Fi may be on 5 GHz.}}]
      expect: {reply_contains: [5 GHz], replies: 1}
    - customer: It isn't. I want a person
      model: [call: request_email, call: escalate]
      expect: {refused: [request_email], status: escalated, team: support, replies: 1, procedure: holding}
    - {customer: I'm home after five, expect: {status: escalated, reply_contains: [will see that]}}
    - {staff: "Hi Sam, I have it from here.", expect: {status: with_staff, procedure: null}}
    - {customer: Thanks, expect: {replies: 0}}

- name: without an address the model is offered the request for one, and no other way out
  turns:
    - customer: A person, please
      model: [say: One moment., escalate: asked, call: escalate]
      expect: {refused: 3, status: active, offered: [answer, no_answer, request_email, search_knowledge]}
    - {customer: Please, model: [call: request_email], expect: {reply_contains: [email address], replies: 1}}
    - {customer: sam@mail.example, model: [set: {email: sam@mail.example}], expect: {status: escalated, replies: 1}}

- name: a price that no article gives is not sent
  turns:
    - customer: What does a repair cost?
      model:
        - {call: search_knowledge, args: {query: repair cost}}
        - {call: answer, args: {content: A repair costs $25.}}
        - call: no_answer
      expect: {refused: [answer], reply_contains: [don't cover], reply_lacks: ["25"]}
