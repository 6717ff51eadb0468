"""The shop's tools."""

from collections import Counter
from typing import Any

from .records import Json, NotFoundError, find, require
from .tools import Tools

ADDRESS = ("address1", "address2", "city", "state", "country", "zip")


class Retail(Tools):
    WRITES = frozenset(
        {
            "cancel_pending_order",
            "exchange_delivered_order_items",
            "modify_pending_order_address",
            "modify_pending_order_items",
            "modify_pending_order_payment",
            "modify_user_address",
            "return_delivered_order_items",
        }
    )

    def find_user_id_by_email(self, email: str) -> Any:
        ids = {user["email"].lower(): user["user_id"] for user in self.records.scan("users")}
        return find(ids, email.lower(), "customer with the address")

    def find_user_id_by_name_zip(self, first_name: str, last_name: str, zip: str) -> Any:
        for user in self.records.scan("users"):
            known = (user["name"]["first_name"].lower(), user["name"]["last_name"].lower(), user["address"]["zip"])
            if known == (first_name.lower(), last_name.lower(), zip):
                return user["user_id"]
        raise NotFoundError("There is no customer with that name and zip code.")

    def get_order_details(self, order_id: str) -> Json:
        return self.records.get("orders", order_id)

    def get_product_details(self, product_id: str) -> Json:
        return self.records.get("products", product_id)

    def get_item_details(self, item_id: str) -> Any:
        items = {key: item for product in self.records.scan("products") for key, item in product["variants"].items()}
        return find(items, item_id, "item")

    def list_all_product_types(self) -> Json:
        return dict(sorted((product["name"], product["product_id"]) for product in self.records.scan("products")))

    def cancel_pending_order(self, order_id: str, reason: str) -> Json:
        order = self._order(order_id, "pending")
        require(reason in ("no longer needed", "ordered by mistake"), "That reason is not accepted.")
        for paid in list(order["payment_history"]):
            self._book(order, paid["payment_method_id"], -paid["amount"])
        order.update(status="cancelled", cancel_reason=reason)
        return order

    def modify_pending_order_address(self, order_id: str, **address: str) -> Json:
        order = self._order(order_id, "pending", "pending (item modified)")
        order["address"] = {key: address[key] for key in ADDRESS}
        return order

    def modify_user_address(self, user_id: str, **address: str) -> Json:
        user = self.get_user_details(user_id)
        user["address"] = {key: address[key] for key in ADDRESS}
        return user

    def modify_pending_order_payment(self, order_id: str, payment_method_id: str) -> Json:
        order = self._order(order_id, "pending", "pending (item modified)")
        paid, *later = order["payment_history"]
        require(not later, "The order has more than one payment.")
        require(paid["payment_method_id"] != payment_method_id, "The order was paid with that method.")
        self._book(order, payment_method_id, paid["amount"])
        self._book(order, paid["payment_method_id"], -paid["amount"])
        return order

    def modify_pending_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Json:
        order = self._order(order_id, "pending")
        swaps, difference = self._swaps(order, item_ids, new_item_ids)
        require(all(old["item_id"] != new["item_id"] for old, new in swaps), "An item cannot replace itself.")
        self._book(order, payment_method_id, difference)
        for old, new in swaps:
            old.update({key: new[key] for key in ("item_id", "price", "options")})
        order["status"] = "pending (item modified)"
        return order

    def exchange_delivered_order_items(
        self, order_id: str, item_ids: list[str], new_item_ids: list[str], payment_method_id: str
    ) -> Json:
        order = self._order(order_id, "delivered")
        _, difference = self._swaps(order, item_ids, new_item_ids)
        self._method(order, payment_method_id, difference)
        order.update(
            status="exchange requested",
            exchange_items=sorted(item_ids),
            exchange_new_items=sorted(new_item_ids),
            exchange_payment_method_id=payment_method_id,
            exchange_price_difference=difference,
        )
        return order

    def return_delivered_order_items(self, order_id: str, item_ids: list[str], payment_method_id: str) -> Json:
        order = self._order(order_id, "delivered")
        is_original = payment_method_id == order["payment_history"][0]["payment_method_id"]
        is_gift_card = self._method(order, payment_method_id, 0)["source"] == "gift_card"
        require(is_original or is_gift_card, "A refund goes to the original method or to a gift card.")
        self._items(order, item_ids)
        order.update(status="return requested", return_items=sorted(item_ids))
        order["return_payment_method_id"] = payment_method_id
        return order

    def _order(self, order_id: str, *statuses: str) -> Json:
        order = self.get_order_details(order_id)
        require(order["status"] in statuses, f"The order's status is {order['status']}.")
        return order

    def _items(self, order: Json, item_ids: list[str]) -> list[Json]:
        """One of the order's lines for each id."""
        bought = Counter(item["item_id"] for item in order["items"])
        require(Counter(item_ids) <= bought, "Not all of those items are in the order.")
        lines = {key: [item for item in order["items"] if item["item_id"] == key] for key in bought}
        return [lines[key].pop(0) for key in item_ids]

    def _swaps(self, order: Json, old_ids: list[str], new_ids: list[str]) -> tuple[list[tuple[Json, Json]], float]:
        """Each line with its replacement, and the difference in price."""
        require(len(old_ids) == len(new_ids), "Each item needs exactly one replacement.")
        swaps = []
        for old, new_id in zip(self._items(order, old_ids), new_ids, strict=True):
            new = self.get_product_details(old["product_id"])["variants"].get(new_id)
            require(new and new["available"], f"{new_id} is not an available item of that product.")
            swaps.append((old, new))
        return swaps, round(sum(new["price"] - old["price"] for old, new in swaps), 2)

    def _method(self, order: Json, method_id: str, amount: float) -> Any:
        """The customer's payment method, if it can bear the amount."""
        method = self.get_user_details(order["user_id"])["payment_methods"].get(method_id)
        require(method, f"{method_id} is not in the profile.")
        require(method["source"] != "gift_card" or method["balance"] >= amount, f"{method_id} holds too little.")
        return method

    def _book(self, order: Json, method_id: str, amount: float) -> None:
        """Charges the amount, or refunds a negative one."""
        method = self._method(order, method_id, amount)
        if method["source"] == "gift_card":
            method["balance"] = round(method["balance"] - amount, 2)
        kind = "payment" if amount > 0 else "refund"
        order["payment_history"].append(
            {"transaction_type": kind, "amount": abs(amount), "payment_method_id": method_id}
        )
