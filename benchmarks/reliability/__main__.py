"""Tries the binary in STEPWELL_BIN, and prints figures and faults. The exit status is 1 if there is a fault."""

import argparse
import asyncio
import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from . import crashes, memory, race, turns
from .crashes import Verdict
from .judge import judge

HARMS = ["kill", "drain", "freeze", "crash_database", "fill_disk"]
SHOWN = 20


def arguments() -> argparse.Namespace:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--db", default="sqlite", help="sqlite or postgres for a new store, else one to write to")
    shared.add_argument("--keep", type=Path, help="a file for the evidence of each conversation with a fault")
    parser = argparse.ArgumentParser(prog="benchmarks/stress", description=__doc__)
    trials = parser.add_subparsers(dest="trial", required=True)

    def trial(name: str, purpose: str, **numbers: int) -> argparse.ArgumentParser:
        options = trials.add_parser(name, help=purpose, parents=[shared])
        for option, default in numbers.items():
            options.add_argument(f"--{option.replace('_', '-')}", type=int, default=default, metavar="N")
        return options

    trial("crashes", "do each harm N times under load", nodes=1, seed=1, customers=48, **dict.fromkeys(HARMS, 0))
    trial("race", "race 50 conversations for one customer's limit", nodes=1, rounds=20)
    crowd = trial("crowd", "measure memory while conversations wait for the model", conversations=10_000)
    crowd.add_argument("--hold-open", action="store_true", help="wait for each answer, in place of respond-async")
    trial("soak", "measure memory under a steady load", minutes=20, customers=16)
    trial("turns", "measure what a turn costs", nodes=1, conversations=1000)
    return parser.parse_args()


async def run(options: argparse.Namespace) -> Verdict:
    match options.trial:
        case "crashes":
            harm = Counter({name: getattr(options, name) for name in HARMS})
            return await crashes.run(options.db, options.nodes, harm, options.seed, options.customers)
        case "race":
            sent = await race.run(options.db, options.nodes, options.rounds)
            faults = [
                f"{count} vouchers were sent in place of {race.ALLOWED}" for count in sent if count != race.ALLOWED
            ]
            return Verdict({"races": len(sent), "vouchers": sum(sent)}, faults, [])
        case "crowd":
            return await memory.crowd(options.db, options.conversations, options.hold_open)
        case "turns":
            return Verdict(await turns.run(options.db, options.nodes, options.conversations), [], [])
        case _:
            return await memory.soak(options.db, options.minutes, options.customers)


def main() -> int:
    options = arguments()
    verdict = asyncio.run(run(options))
    for name, figure in (verdict.figures | {"faults": len(verdict.faults)}).items():
        print(f"{name:40}{round(figure, 2):>10,}")
    for fault, count in Counter(fault.partition(": ")[2] or fault for fault in verdict.faults).most_common(SHOWN):
        print(f"{count:6} x {fault}")
    if options.keep:
        faulty = [{"faults": judge(case), **asdict(case)} for case in verdict.cases if judge(case)]
        options.keep.write_text("".join(json.dumps(case) + "\n" for case in faulty))
    return bool(verdict.faults)


raise SystemExit(main())
