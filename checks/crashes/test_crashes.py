"""A short run of benchmarks/reliability on both databases, and proof that its judge notices each kind of fault."""

import asyncio
import copy
import sys
import unittest
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))

from reliability import crashes, memory, race
from reliability.judge import Case, judge


def last(case: Case, kind: str) -> dict[str, object]:
    return case.events(kind)[-1]


def cut_before(case: Case, event: dict[str, object]) -> None:
    del case.trace[case.trace.index(event) :]


def repeat(case: Case, kind: str) -> None:
    case.trace.insert(-1, last(case, kind))


# Each is done to a voucher's conversation that ran to its end.
DOCTORINGS: dict[str, Callable[[Case], object]] = {
    "an acknowledged conversation was lost": lambda case: case.trace.clear(),
    "the trace has a gap or a repeat": lambda case: case.trace.pop(2),
    "an acknowledged message was lost": lambda case: cut_before(case, last(case, "customer_said")),
    "a message was handled twice": lambda case: repeat(case, "customer_said"),
    "a message that was sent again got another answer": lambda case: case.story.steps[0].answers.extend([[], ["Hi"]]),
    "a reply was shown and then lost": lambda case: case.story.steps[0].answers.append(["Hi"]),
    "a write was repeated under a new key": lambda case: case.writes.append(replace(case.writes[0], key="new")),
    "a write that is not idempotent was sent twice": lambda case: case.writes.append(case.writes[0]),
    "a write was sent without its yes or approval": lambda case: setattr(case.story.steps[-1], "sent_at", None),
    "the shop has a write that the trace lacks": lambda case: cut_before(case, last(case, "call_started")),
    "the trace has a write that the shop lacks": lambda case: case.writes.clear(),
    "an unknown outcome is not in the inbox": lambda case: last(case, "call_finished").update(finding="unknown"),
    "SIGTERM cut a write short": lambda case: setattr(case, "drained_at", case.writes[0].at - 1),
    "a turn is stuck": lambda case: cut_before(case, last(case, "call_finished")),
    "it went to staff for no reason": lambda case: last(case, "step_opened").update(type="escalated"),
    "a reply or a timer is stuck": lambda case: case.trace.remove(last(case, "replied")),
    "a reply is wrong or repeated": lambda case: repeat(case, "replied"),
    "a webhook came out of order, or for a reply that is not stored": lambda case: case.deliveries.reverse(),
    "a webhook is stuck": lambda case: case.deliveries.clear(),
    "a webhook was repeated under a new id": lambda case: case.deliveries.append(replace(case.deliveries[0], id="new")),
}


class Crashes(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        # Side by side, because most of each is spent waiting for leases to end.
        async def both() -> tuple[crashes.Verdict, crashes.Verdict]:
            harm = Counter(kill=8, drain=1, freeze=1, fill_disk=1)
            return await asyncio.gather(
                crashes.run("sqlite", 1, harm, seed=1, at_once=16),
                crashes.run("postgres", 3, harm + Counter(crash_database=1), seed=1, at_once=16),
            )

        cls.sqlite, cls.postgres = asyncio.run(both())

    def assert_survived(self, verdict: crashes.Verdict) -> None:
        self.assertEqual(verdict.faults, [], next(filter(judge, verdict.cases), None))
        self.assertGreater(verdict.figures["kills during a write"], 0)

    def test_one_node_on_sqlite_survives(self) -> None:
        self.assert_survived(self.sqlite)

    def test_three_nodes_on_postgresql_survive(self) -> None:
        self.assert_survived(self.postgres)

    def test_the_judge_notices_doctored_evidence(self) -> None:
        sound = next(
            case
            for case in self.sqlite.cases
            if not judge(case) and case.story.steps[-1].acknowledged and "Remember" in str(case.trace)
            if len(case.story.steps) == 2
        )
        for fault, doctor in DOCTORINGS.items():
            with self.subTest(fault):
                doctor(case := copy.deepcopy(sound))
                self.assertIn(fault, judge(case))


class Load(unittest.TestCase):
    def test_a_customers_limit_holds_in_a_race_across_nodes(self) -> None:
        self.assertEqual(asyncio.run(race.run("postgres", 3, rounds=1)), [race.ALLOWED])

    def test_a_crowd_that_waits_for_the_model_is_answered(self) -> None:
        self.assertEqual(asyncio.run(memory.crowd("sqlite", 200, hold_open=True, seconds=1)).faults, [])
