"""How much one turn may do, and how much its tools and its model may answer."""

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from capped import MIB, Capped, Received, flow, nested

TOOLS = """
look_up:
  description: Find the order.
  parameters: {n: {type: number}}
  effect: read
  http: {method: POST, url: "${OUTSIDE}/orders", timeout: 2s}
"""
AGAIN = {"name": "again", "description": "Ask again.", "then": [{"goto": "top"}]}
ASK = [{"id": "top", "prompt": "Ask for the order.", "tools": [AGAIN]}]
LOOK_UP = [{"call": "look_up", "with": {"n": 1}}, {"say": "Found."}]


def coded(code: str) -> list[Any]:
    return [{"set": {"value": {"code": code}}}, {"say": "Done."}]


class Turns(Capped):
    models = 'models: {agent: {provider: openai, model: mock, base_url: "${OUTSIDE}/model", retries: 0, timeout: 2s}}\n'
    body: Any = None
    status = 200

    def answer(self, request: Received) -> tuple[int, Any]:
        super().answer(request)
        return self.status, self.body

    def ends(self, steps: list[Any], customer: Any = None, **files: str) -> tuple[str, str]:
        """The status after a first message, and the trace."""
        self.add_files({"tools.yaml": TOOLS, "procedures/refund.yaml": flow(json.dumps(steps))} | files)
        self.serve()
        path = "/v1/conversations/" + self.api("/v1/conversations", {"customer": customer or {}})["id"]
        return self.api(f"{path}/messages", {"text": "hi"})["status"], json.dumps(self.api(f"{path}/trace"))

    def goes_to_staff(self, words: str, steps: list[Any], customer: Any = None, **files: str) -> None:
        status, trace = self.ends(steps, customer, **files)
        self.assertEqual(status, "escalated", trace[-1_000:])
        self.assertTrue(words in trace, trace[-1_500:])

    def test_a_tools_result_at_its_bound(self) -> None:
        self.body = {"text": "a" * 1_999_900}
        self.assertEqual(self.ends(LOOK_UP)[0], "active")

    def test_a_tools_result_past_its_bound(self) -> None:
        self.body = {"text": "a" * 2_000_000}
        self.goes_to_staff("larger than", LOOK_UP)

    def test_a_tools_result_that_is_too_deep(self) -> None:
        self.body = {"a": nested(64)}
        self.goes_to_staff("deep", LOOK_UP)

    def test_a_tool_that_does_not_answer(self) -> None:
        self.shop_answers.clear()
        self.goes_to_staff("did not answer", LOOK_UP)

    def test_a_models_answer(self) -> None:
        self.body = {"choices": [{"message": {"content": "a" * 4 * MIB}}]}
        self.goes_to_staff("larger than", ASK)

    def test_a_model_that_does_not_answer(self) -> None:
        self.shop_answers.clear()
        self.goes_to_staff("did not answer", ASK)

    def says(self, moves: Any, tokens: int) -> None:
        choices = [{"message": {"content": json.dumps(moves)}, "finish_reason": "stop"}]
        self.body = {"choices": choices, "usage": {"prompt_tokens": tokens, "completion_tokens": 1}}

    def spends(self, budget: str, conversations: list[str]) -> list[str]:
        """The status after a message to each, every one of which takes six million tokens."""
        self.says({"say": "How can I help?"}, 6_000_000)
        self.add_files({"stepwell.yaml": self.models + budget, "agents/main.prompt": "You work in a shop."})
        (self.folder / "procedures/refund.yaml").unlink()
        self.serve()
        paths = {name: self.open(name) for name in set(conversations)}
        return [self.api(paths[name], {"text": "Do you sell lamps?"})["status"] for name in conversations]

    def test_a_conversations_tokens(self) -> None:
        self.assertEqual(self.spends("", ["a", "a", "a", "b"]), ["active", "active", "escalated", "active"])

    def test_a_days_tokens(self) -> None:
        self.assertEqual(self.spends("budget: {day: {tokens: 10000000}}", ["a", "b"]), ["active", "active"])
        self.wait_for(lambda: self.api(self.open(str(len(self.received))), {"text": "Lamps?"})["status"] == "escalated")

    def test_a_model_that_never_comes_to_an_end(self) -> None:
        self.says({"call": "again"}, 1)
        self.goes_to_staff("in one turn", ASK)
        self.assertLessEqual(len(self.sent_to("/chat/completions")), 10)

    def test_a_model_whose_moves_are_refused(self) -> None:
        self.says({"call": "look_up", "args": {"n": "many"}}, 1)
        self.goes_to_staff("8 moves", [{"do": "Find the order with @look_up."}])

    def test_the_checkers_calls(self) -> None:
        self.says({"q1": {"evidence": "It is so.", "holds": True}}, 1)
        decide = {"decide": [{"if": "They ask about item {{ item }}.", "then": [{"set": {"a": 1}}]}]}
        self.goes_to_staff(
            "100 times", [{"for_each": "customer.items", "steps": [decide]}], {"items": list(range(200))}
        )

    def test_a_conversations_cost(self) -> None:
        budget = "prices: {mock: {input: 1, cached: 1, output: 1}}\nbudget: {conversation: {cost: 5}}"
        self.assertEqual(self.spends(budget, ["a", "a", "b"]), ["active", "escalated", "active"])

    def test_redirects_without_an_end(self) -> None:
        self.status = 307
        self.goes_to_staff("redirect", LOOK_UP)
        self.assertEqual(len(self.sent_to("/orders")) % 6, 0)

    def test_steps(self) -> None:
        each = {"for_each": "customer.items", "steps": [{"set": {"a": n}} for n in range(6)]}
        self.goes_to_staff("in a loop", [each], {"items": [0] * 1_000})

    def test_a_loop_without_an_end(self) -> None:
        again = {"decide": [{"if": {"rule": "channel == 'web'"}, "then": [{"goto": "top"}]}]}
        self.goes_to_staff("in a loop", [{"id": "top", "set": {"a": 1}}, again, {"say": "Out."}])

    def test_items_of_a_loop(self) -> None:
        each = {"for_each": "customer.items", "as": "item", "steps": [{"set": {"a": 1}}]}
        self.goes_to_staff("1000 items", [each], {"items": [0] * 1_001})

    def test_procedures_that_run_one_another(self) -> None:
        chain = {
            f"procedures/p{n}.yaml": flow(f"[{{run: p{n + 1}}}]" if n < 33 else "[{say: Hi.}]", f"P{n}")
            for n in range(34)
        }
        self.goes_to_staff("32 deep", [{"run": "p0"}], None, **chain)

    def test_the_work_of_a_rule(self) -> None:
        rule = "customer.items.all(a, customer.items.all(b, customer.items.all(c, a == c)))"
        steps = [{"decide": [{"if": {"rule": rule}, "then": [{"say": "Yes."}]}]}]
        self.goes_to_staff("too many steps", steps, {"items": [0] * 1_000})

    def test_pythons_time(self) -> None:
        self.goes_to_staff("stopped after 2s", coded("while True: pass\n1"))

    def test_pythons_memory(self) -> None:
        self.goes_to_staff("MemoryError", coded("len(b'a' * (600 << 20))"))

    def test_pythons_answer(self) -> None:
        self.goes_to_staff("larger than", coded("'a' * 2_000_001"))

    def test_pythons_calls(self) -> None:
        self.body = {"id": 1}
        self.goes_to_staff("16 tools", coded("[tools.look_up(n=n) for n in range(17)]"))

    def test_python_past_its_places_queues(self) -> None:
        self.ends(coded("len(b'a' * (20 << 20))"))
        paths = [self.open(f"c{number}") for number in range(40)]
        with ThreadPoolExecutor(len(paths)) as crowd:
            answers = list(crowd.map(lambda path: self.api(path, {"text": "hi"}), paths))
        self.assertEqual({answer["replies"][0]["text"] for answer in answers}, {"Done."})

    def test_procedures_that_interrupt_one_another(self) -> None:
        text = "description: Wait.\nstarts: {event: NAME}\nprocedure: {main: [{wait: {event: never}}]}\n"
        self.add_files({f"procedures/p{n}.yaml": text.replace("NAME", f"e{n}") for n in range(10)})
        self.serve()
        path = self.open("c").removesuffix("/messages")
        for n in range(10):
            self.api(f"{path}/events", {"name": f"e{n}", "data": {}})
        kinds = [event["type"] for event in self.api(f"{path}/trace")["events"]]
        self.assertEqual((kinds.count("signalled"), kinds.count("run_started")), (10, 8))
