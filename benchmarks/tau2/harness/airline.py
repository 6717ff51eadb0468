"""The airline's tools. Like the benchmark's own, they leave most of the policy to the agent."""

import datetime
from typing import Any

from .records import Json, find, require
from .tools import Tools

NOW = "2024-05-15T15:00:00"
BAG_FEE = 50
INSURANCE_FEE = 30
# Recorded conversations and gold actions name new records by these ids.
NEW_RESERVATIONS = ("HATHAT", "HATHAU", "HATHAV")
NEW_CERTIFICATES = ("certificate_3221322", "certificate_3221323", "certificate_3221324")


def people(passengers: list[Json]) -> list[Json]:
    return [{key: person[key] for key in ("first_name", "last_name", "dob")} for person in passengers]


class Airline(Tools):
    WRITES = frozenset(
        {
            "book_reservation",
            "cancel_reservation",
            "send_certificate",
            "update_reservation_baggages",
            "update_reservation_flights",
            "update_reservation_passengers",
        }
    )

    def get_reservation_details(self, reservation_id: str) -> Json:
        return self.records.get("reservations", reservation_id)

    def get_flight_status(self, flight_number: str, date: str) -> Any:
        return self._day(flight_number, date)["status"]

    def get_flight_route(self, flight_number: str) -> Json:
        flight = self.records.get("flights", flight_number)
        return {key: flight[key] for key in ("flight_number", "origin", "destination")}

    def list_all_airports(self) -> list[str]:
        return sorted({flight["origin"] for flight in self.records.scan("flights")})

    def search_direct_flight(self, origin: str, destination: str, date: str) -> list[Json]:
        return [flight for flight in self._departures(origin, date) if flight["destination"] == destination]

    def search_onestop_flight(self, origin: str, destination: str, date: str) -> list[list[Json]]:
        pairs = []
        for first in self._departures(origin, date):
            lands, _, days_later = first["scheduled_arrival_time_est"].partition("+")
            day = datetime.date.fromisoformat(date) + datetime.timedelta(days=int(days_later or 0))
            onward = self.search_direct_flight(first["destination"], destination, day.isoformat())
            pairs += [[first, second] for second in onward if second["scheduled_departure_time_est"] >= lands]
        return pairs

    def book_reservation(
        self, user_id: str, flights: list[Json], passengers: list[Json], payment_methods: list[Json], **trip: Any
    ) -> Json:
        user, heads, cabin = self.get_user_details(user_id), len(passengers), trip["cabin"]
        free = [new for new in NEW_RESERVATIONS if not self.records.has("reservations", new)]
        require(free, "No more reservations can be made in this conversation.")
        legs = [self._priced(leg, cabin, heads) for leg in flights]
        each = sum(leg["price"] for leg in legs) + (INSURANCE_FEE if trip["insurance"] == "yes" else 0)
        due, paid = each * heads + BAG_FEE * trip["nonfree_baggages"], sum(part["amount"] for part in payment_methods)
        require(paid == due, f"The trip costs {due}, and the payments come to {paid}.")
        for part in payment_methods:
            self._debit(user, part["payment_id"], part["amount"])
        for leg in legs:
            self._day(leg["flight_number"], leg["date"])["available_seats"][cabin] -= heads
        user["reservations"].append(free[0])
        self.records.own["reservations"][free[0]] = {
            "reservation_id": free[0],
            "user_id": user_id,
            **trip,
            "flights": legs,
            "passengers": people(passengers),
            "payment_history": payment_methods,
            "created_at": NOW,
        }
        return self.get_reservation_details(free[0])

    def cancel_reservation(self, reservation_id: str) -> Json:
        trip = self.get_reservation_details(reservation_id)
        trip["payment_history"] += [{**paid, "amount": -paid["amount"]} for paid in trip["payment_history"]]
        trip["status"] = "cancelled"
        return trip

    def update_reservation_flights(self, reservation_id: str, cabin: str, flights: list[Json], payment_id: str) -> Json:
        trip = self.get_reservation_details(reservation_id)
        heads = len(trip["passengers"])
        kept = {(leg["flight_number"], leg["date"]): leg for leg in trip["flights"] if cabin == trip["cabin"]}
        legs = [kept.get((leg["flight_number"], leg["date"])) or self._priced(leg, cabin, heads) for leg in flights]
        difference = sum(leg["price"] for leg in legs) - sum(leg["price"] for leg in trip["flights"])
        self._settle(trip, payment_id, difference * heads)
        trip.update(flights=legs, cabin=cabin)
        return trip

    def update_reservation_baggages(
        self, reservation_id: str, total_baggages: int, nonfree_baggages: int, payment_id: str
    ) -> Json:
        trip = self.get_reservation_details(reservation_id)
        self._settle(trip, payment_id, BAG_FEE * max(0, nonfree_baggages - trip["nonfree_baggages"]))
        trip.update(total_baggages=total_baggages, nonfree_baggages=nonfree_baggages)
        return trip

    def update_reservation_passengers(self, reservation_id: str, passengers: list[Json]) -> Json:
        trip = self.get_reservation_details(reservation_id)
        require(len(passengers) == len(trip["passengers"]), "The number of passengers cannot change.")
        trip["passengers"] = people(passengers)
        return trip

    def send_certificate(self, user_id: str, amount: int) -> Json:
        methods = self.get_user_details(user_id)["payment_methods"]
        free = [new for new in NEW_CERTIFICATES if new not in methods]
        require(free, "No more certificates can be sent in this conversation.")
        certificate = methods[free[0]] = {"source": "certificate", "amount": amount, "id": free[0]}
        return {"user_id": user_id, **certificate}

    def _day(self, flight_number: str, date: str) -> Any:
        return find(self.records.get("flights", flight_number)["dates"], date, f"flight {flight_number} on")

    def _departures(self, origin: str, date: str) -> list[Json]:
        return [
            {key: value for key, value in flight.items() if key != "dates"} | flight["dates"][date] | {"date": date}
            for flight in self.records.scan("flights")
            if flight["origin"] == origin and flight["dates"].get(date, {}).get("status") == "available"
        ]

    def _priced(self, leg: Json, cabin: str, heads: int) -> Json:
        number, date = leg["flight_number"], leg["date"]
        day = self._day(number, date)
        require(day["status"] == "available", f"{number} cannot be booked for {date}.")
        require(day["available_seats"][cabin] >= heads, f"{number} has too few seats left.")
        return {**self.get_flight_route(number), "date": date, "price": day["prices"][cabin]}

    def _debit(self, user: Json, payment_id: str, amount: int) -> None:
        require(payment_id in user["payment_methods"], f"{payment_id} is not in the profile.")
        method = user["payment_methods"][payment_id]
        if method["source"] != "credit_card":
            require(method["amount"] >= amount, f"{payment_id} holds too little.")
            method["amount"] -= amount
        if method["source"] == "certificate":
            del user["payment_methods"][payment_id]

    def _settle(self, trip: Json, payment_id: str, amount: int) -> None:
        require(not payment_id.startswith("certificate"), "A certificate cannot pay for a change.")
        self._debit(self.get_user_details(trip["user_id"]), payment_id, amount)
        if amount:
            trip["payment_history"].append({"payment_id": payment_id, "amount": amount})
