# Your business's actions. A step offers one to the model by naming it, as in "Find the order with @find_order."
#
# find_order:
#   description: Find an order by its number.
#   parameters:
#     order_number: {type: string}
#   http: {method: GET, url: "${SHOP_URL}/orders/{order_number}"}
