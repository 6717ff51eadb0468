export interface Template {
  name: string;
  hint: string;
  path: (id: string) => string;
  text: (title: string) => string;
}

const yaml = (id: string) => `procedures/${id}.yaml`;
const header = (title: string) => `name: ${/^\p{L}[\p{L}\d ]*$/u.test(title) ? title : JSON.stringify(title)}\n`;

export const TEMPLATES: [Template, ...Template[]] = [
  {
    name: "Blank procedure",
    hint: "Steps that the engine walks through, one at a time.",
    path: yaml,
    text: (title) => `${header(title)}procedure:\n  main: []\n`,
  },
  {
    name: "Collect and hand off",
    hint: "A procedure that asks for details, confirms them and passes them to a team.",
    path: yaml,
    text: (title) => `${header(title)}procedure:
  main:
    - do: Ask what happened, and where we can reach them.
      collect:
        summary: string
        email: {type: string, format: email}
    - checkpoint: customer
    - decide:
        - if: the matter cannot wait until tomorrow
          then:
            - escalate: urgent
    - note: "{{ summary }}"
    - escalate: support
`,
  },
  {
    name: "Numbered list",
    hint: "A procedure in plain language, as you would write it for a colleague.",
    path: (id) => `procedures/${id}.md`,
    text: (title) => `Procedure: ${title}

1. Ask what they need.
2. If they want a person:
     hand off to the Support team.
3. Sum up what was agreed.
`,
  },
  {
    name: "Agent",
    hint: "A prompt that talks freely, with a checklist. Conversations begin with the one named main.",
    path: (id) => `agents/${id}.prompt`,
    text: () => "",
  },
  {
    name: "Help article",
    hint: "Facts that the agent can search and cite.",
    path: (id) => `knowledge/${id}.md`,
    text: (title) => `# ${title}\n\n`,
  },
];
