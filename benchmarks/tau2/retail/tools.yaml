# Reads

find_user_id_by_email:
  description: Find a customer's user id by their email address.
  parameters: {email: string}
  http: {method: POST, url: "${TAU2_URL}/find_user_id_by_email"}
  effect: read

find_user_id_by_name_zip:
  description: Find a customer's user id by their name and zip code.
  parameters: {first_name: string, last_name: string, zip: string}
  http: {method: POST, url: "${TAU2_URL}/find_user_id_by_name_zip"}
  effect: read

get_user_details:
  description: Get the customer's profile, with their address, payment methods and orders.
  parameters: {user_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_user_details"}
  effect: read
  anytime: true
  with: &the-customer
    user_id: "{{ has(results.find_user_id_by_email) ? results.find_user_id_by_email : results.find_user_id_by_name_zip }}"

get_order_details:
  description: Get one order, with its status, items and payments.
  parameters: {order_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_order_details"}
  effect: read
  anytime: true
  gates:
    authenticated: &authenticated {completed: authenticate, message: I need to find your account first.}
    # A run always has the profile by now. Another agent's transcript may lack it.
    in-profile:
      rule: "!has(results.get_user_details) || args.order_id in results.get_user_details.orders"

get_product_details:
  description: Get a product with all its items, their options, prices and availability.
  parameters: {product_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_product_details"}
  effect: read
  anytime: true
  gates: {authenticated: *authenticated}

get_item_details:
  description: Get one item's options, price and availability.
  parameters: {item_id: string}
  http: {method: POST, url: "${TAU2_URL}/get_item_details"}
  effect: read
  anytime: true
  gates: {authenticated: *authenticated}

list_all_product_types:
  description: List the products by name, with their ids.
  http: {method: POST, url: "${TAU2_URL}/list_all_product_types"}
  effect: read
  anytime: true
  gates: {authenticated: *authenticated}

calculate:
  description: Work out a sum written with numbers, brackets and + - * /.
  parameters: {expression: string}
  http: {method: POST, url: "${TAU2_URL}/calculate"}
  effect: read
  anytime: true

# Writes. A gate's call of get_user_details always gets the authenticated customer, since its argument is fixed.

cancel_pending_order:
  description: Cancel the order and refund it.
  parameters:
    order_id: string
    reason: {type: string, enum: [no longer needed, ordered by mistake]}
  http: {method: POST, url: "${TAU2_URL}/cancel_pending_order"}
  gates:
    authenticated: *authenticated
    own-order: &own-order
      code: args["order_id"] in tools.get_user_details()["orders"]
      message: I cannot find that order in your account.
    pending: &pending
      code: tools.get_order_details(order_id=args["order_id"])["status"] == "pending"
      message: That can be done only while an order is pending and its items have not been changed.
  confirm: true

modify_pending_order_address:
  description: Send the order to another address.
  parameters:
    order_id: string
    address1: string
    address2: &second-line {type: string, description: The flat or suite. Empty if there is none.}
    city: string
    state: &state {type: string, description: Two letters.}
    country: &country {type: string, description: USA for the United States.}
    zip: string
  http: {method: POST, url: "${TAU2_URL}/modify_pending_order_address"}
  repeatable: true
  gates: {authenticated: *authenticated, own-order: *own-order, pending: *pending}
  confirm: true

modify_pending_order_payment:
  description: Pay for the order with another method, and refund the first.
  parameters: {order_id: string, payment_method_id: string}
  http: {method: POST, url: "${TAU2_URL}/modify_pending_order_payment"}
  gates:
    authenticated: *authenticated
    own-order: *own-order
    pending: *pending
    saved-payment: &saved-payment
      code: args["payment_method_id"] in tools.get_user_details()["payment_methods"]
      message: I can only use payment methods that are saved in your account.
    another-method:
      code: |
        paid = tools.get_order_details(order_id=args["order_id"])["payment_history"][0]
        args["payment_method_id"] != paid["payment_method_id"]
      message: The order was paid with that method.
    gift-card-covers-total:
      code: |
        method = tools.get_user_details()["payment_methods"][args["payment_method_id"]]
        total = tools.get_order_details(order_id=args["order_id"])["payment_history"][0]["amount"]
        method["source"] != "gift_card" or method["balance"] >= total
      message: That gift card does not cover the order.
  confirm: true

modify_pending_order_items:
  description: Swap these items of the order, after which it can be neither changed nor cancelled.
  parameters: &swap
    order_id: string
    item_ids: &items {type: array, items: {type: string}, minItems: 1, description: An item bought twice can be listed twice.}
    new_item_ids: {type: array, items: {type: string}, description: What replaces each of them in turn.}
    payment_method_id: {type: string, description: It pays or receives the difference in price.}
  http: {method: POST, url: "${TAU2_URL}/modify_pending_order_items"}
  gates:
    authenticated: *authenticated
    one-for-one: &one-for-one {rule: size(args.item_ids) == size(args.new_item_ids)}
    own-order: *own-order
    pending: *pending
    items-in-order: &items-in-order
      code: |
        from collections import Counter
        bought = tools.get_order_details(order_id=args["order_id"])["items"]
        Counter(args["item_ids"]) <= Counter(item["item_id"] for item in bought)
      message: Not all of those items are in that order.
    other-option: &other-option
      code: all(old != new for old, new in zip(args["item_ids"], args["new_item_ids"]))
      message: An item can be swapped only for one with other options.
    same-product-in-stock: &same-product-in-stock
      code: |
        bought = {item["item_id"]: item for item in tools.get_order_details(order_id=args["order_id"])["items"]}
        variants = lambda old: tools.get_product_details(product_id=bought[old]["product_id"])["variants"]
        all(variants(old).get(new, {}).get("available") for old, new in zip(args["item_ids"], args["new_item_ids"]))
      message: An item can be swapped only for an available one of the same product.
    saved-payment: *saved-payment
    gift-card-covers-difference: &gift-card-covers-difference
      code: |
        method = tools.get_user_details()["payment_methods"][args["payment_method_id"]]
        bought = {item["item_id"]: item for item in tools.get_order_details(order_id=args["order_id"])["items"]}
        variants = lambda old: tools.get_product_details(product_id=bought[old]["product_id"])["variants"]
        extra = (variants(old)[new]["price"] - bought[old]["price"] for old, new in zip(args["item_ids"], args["new_item_ids"]))
        method["source"] != "gift_card" or method["balance"] >= round(sum(extra), 2)
      message: That gift card does not cover the difference in price.
  confirm: true

exchange_delivered_order_items:
  description: Exchange these items, which can be done once for an order.
  parameters: *swap
  http: {method: POST, url: "${TAU2_URL}/exchange_delivered_order_items"}
  gates:
    authenticated: *authenticated
    one-for-one: *one-for-one
    own-order: *own-order
    delivered: &delivered
      code: tools.get_order_details(order_id=args["order_id"])["status"] == "delivered"
      message: That can be done only for a delivered order with no return or exchange under way.
    items-in-order: *items-in-order
    other-option: *other-option
    same-product-in-stock: *same-product-in-stock
    saved-payment: *saved-payment
    gift-card-covers-difference: *gift-card-covers-difference
  confirm: true

return_delivered_order_items:
  description: Take these items back and refund them.
  parameters: {order_id: string, item_ids: *items, payment_method_id: string}
  http: {method: POST, url: "${TAU2_URL}/return_delivered_order_items"}
  gates:
    authenticated: *authenticated
    own-order: *own-order
    delivered: *delivered
    items-in-order: *items-in-order
    saved-payment: *saved-payment
    refund-method:
      code: |
        paid = tools.get_order_details(order_id=args["order_id"])["payment_history"][0]
        method = tools.get_user_details()["payment_methods"][args["payment_method_id"]]
        method["source"] == "gift_card" or method["id"] == paid["payment_method_id"]
      message: A refund goes to the method that paid for the order, or to one of your gift cards.
  confirm: true

modify_user_address:
  description: Change the account's default address.
  parameters:
    {user_id: string, address1: string, address2: *second-line, city: string, state: *state, country: *country, zip: string}
  http: {method: POST, url: "${TAU2_URL}/modify_user_address"}
  repeatable: true
  with: *the-customer
  gates: {authenticated: *authenticated}
  confirm: true
