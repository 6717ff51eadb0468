name: Help
description: Answer from the articles, suggest a cause, and fetch a person when neither helps.
starts: first_message
procedure:
  main:
    - id: answer
      prompt: Look in the help articles, and answer if they cover the question.
      tools:
        - name: answer
          description: Give the answer that an article has.
          parameters: {content: {type: string}}
          use_cases: [An article covers the question.]
          then: [say: "{{ args.content }}"]
        - name: no_answer
          description: Admit that no article helps, and ask for more detail.
          use_cases: [No article covers the question.]
          then: [say: Our articles don't cover that. What exactly do you see?]
        - id: fetch-a-person
          branch:
            - if: {rule: has(customer.email) || email != null}
              tools:
                - name: escalate
                  description: Hand the conversation to a person.
                  use_cases: [The customer asks for a person., Our suggestions have not helped.]
                  then: [goto: hand-off]
            - else:
                - name: request_email
                  description: Get an email address, so that a person can answer.
                  use_cases: [The customer asks for a person., Our suggestions have not helped.]
                  then:
                    - say: Which email address can a colleague reach you at?
                    - do: Get the customer's email address.
                      collect: {email: {type: string, format: email}}
                    - goto: hand-off
    - wait: message
    - id: follow-up
      prompt: If the problem remains, suggest its likeliest cause. Answer a new question from the articles.
      tools:
        - name: suggest_cause
          description: Name one likely cause and how to check it.
          parameters: {content: {type: string}}
          use_cases: [The problem remains and an article names a cause.]
          then: [say: "{{ args.content }}"]
        - name: close
          description: Say goodbye.
          use_cases: [The customer says that it works, or thanks you.]
          then: [say: Glad to help. Write any time.]
        - ref: answer
        - ref: fetch-a-person
    - wait: message
    - goto: follow-up
  hand-off:
    - say: A colleague will write to you today.
    - escalate: {team: support, meanwhile: holding}
