name: Authenticate the customer
starts: never
once: true
procedure:
  - id: account
    do: >-
      Find their account with @find_user_id_by_email, or with @find_user_id_by_name_zip if they have no address that
      works. A user id alone is not enough.
    on_empty: Ask them to check it, or to try the other way.
    attempts: 5
  - call: get_user_details
