"""A domain's database, with one conversation's changes kept apart from it."""

import copy
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


class RefusedError(Exception):
    """The service will not do what it was asked."""


class NotFoundError(RefusedError):
    """There is no such record."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise RefusedError(complaint)


def find(table: Json, key: str, what: str) -> Any:
    if key not in table:
        raise NotFoundError(f"There is no {what} {key}.")
    return table[key]


class Records:
    def __init__(self, base: Json) -> None:
        self.base = base
        self.own: Json = {table: {} for table in base}

    def get(self, table: str, key: str) -> Json:
        """A record that may be changed."""
        if key not in self.own[table]:
            self.own[table][key] = copy.deepcopy(find(self.base[table], key, table.removesuffix("s")))
        record: Json = self.own[table][key]
        return record

    def has(self, table: str, key: str) -> bool:
        return key in self.own[table] or key in self.base[table]

    def scan(self, table: str) -> Iterator[Json]:
        """Every record, only to be read."""
        return iter({**self.base[table], **self.own[table]}.values())

    def changes(self) -> dict[tuple[str, str], Json]:
        touched = ((table, key, record) for table, records in self.own.items() for key, record in records.items())
        return {(table, key): record for table, key, record in touched if record != self.base[table].get(key)}
