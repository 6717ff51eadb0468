name: Identify the customer
starts: never
once: true
procedure:
  - do: Ask for their user id, unless they have given it. Nothing else can stand in for it.
    collect:
      user_id: {type: string, pattern: '^[a-z]+_[a-z]+_[0-9]{4}$', description: 'As in jo_marsh_1234.'}
  - call: get_user_details
    on_empty: Ask them to check the user id.
