find_account:
  description: Find an account by its number, if the postcode matches.
  parameters:
    account_number: {type: string}
    postcode: {type: string}
  http: {method: GET, url: "${BILLING_URL}/accounts/{account_number}"}

send_payment_link:
  description: Text the caller a link to pay their balance.
  parameters:
    account_number: {type: string}
    amount: {type: number}
  http: {method: POST, url: "${BILLING_URL}/payment-links"}
  with:
    account_number: "{{ results.find_account.account_number }}"
    amount: "{{ results.find_account.balance }}"
  idempotent: true
  # The answer only means that the text went out. The bank reports the payment later.
  completes_on: {event: payment.confirmed, timeout: 15m}

send_receipt:
  description: Email the receipt for a payment.
  parameters:
    account_number: {type: string}
  http: {method: POST, url: "${BILLING_URL}/receipts"}
  with: {account_number: "{{ results.find_account.account_number }}"}
  idempotent: true

start_plan:
  description: Spread the balance over monthly instalments.
  parameters:
    account_number: {type: string}
    months: {type: integer, minimum: 2, maximum: 12}
  http: {method: POST, url: "${BILLING_URL}/plans"}
  with: {account_number: "{{ results.find_account.account_number }}"}
  confirm: "That spreads {{ money(results.find_account.balance) }} over {{ args.months }} months. Shall I set it up?"
