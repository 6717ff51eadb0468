"""What the tools of both domains share."""

import ast
import copy
import operator
from collections.abc import Callable
from typing import Any, ClassVar

from .records import Json, Records, RefusedError, require

OPERATORS: dict[type[ast.AST], Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def evaluate(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return number
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](evaluate(left), evaluate(right))
        case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
            return OPERATORS[type(sign)](evaluate(operand))
    raise RefusedError("Use only numbers, brackets and + - * /.")


class Tools:
    """Each public method but `call` is a tool."""

    WRITES: ClassVar[frozenset[str]] = frozenset()

    def __init__(self, base: Json) -> None:
        self.records = Records(base)

    def call(self, name: str, args: Json) -> Any:
        """Runs a tool. One that is refused changes nothing."""
        tool = getattr(self, name, None)
        if tool is None or name == "call" or name.startswith("_"):
            raise RefusedError(f"There is no tool {name}.")
        before = copy.deepcopy(self.records.own) if name in self.WRITES else self.records.own
        try:
            return tool(**copy.deepcopy(args))
        except RefusedError:
            self.records.own = before
            raise
        except (TypeError, KeyError, ValueError, AttributeError, SyntaxError, ZeroDivisionError) as error:
            self.records.own = before
            raise RefusedError(f"The arguments do not fit {name}: {error}") from error

    def get_user_details(self, user_id: str) -> Json:
        return self.records.get("users", user_id)

    def calculate(self, expression: str) -> float:
        require(expression.strip(), "The expression is empty.")
        return round(evaluate(ast.parse(expression.strip(), mode="eval").body), 2)
