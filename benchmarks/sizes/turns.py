"""The cost of a turn as the conversation, a tool's result and the project grow."""

from collections.abc import Callable
from statistics import mean, median

from side_by_side.measure import memory_mib, table

from . import projects
from .rig import Cost, Rig, Server, script

LENGTHS = [5, 500, 5_000]
MEASURED_TURNS = 100
REPEATS = 9

# The customer's message at a turn, and what the reply must hold.
Talk = Callable[[int], tuple[str, str]]


def refund_after_refund(turn: int) -> tuple[str, str]:
    return script(f"A-{10_000 + turn // 5}")[turn % 5]


def order_after_order(turn: int) -> tuple[str, str]:
    return (f"now check A-{10_000 + turn}", f"A-{10_000 + turn} was delivered") if turn else ("hello", "Which order?")


def last_turns(server: Server, talk: Talk, length: int, name: str) -> list[list[Cost]]:
    """In groups of five. Short conversations are repeated until they have as many turns as are measured."""
    costs = []
    for copy in range(max(1, MEASURED_TURNS // length)):
        server.open(f"{name}-{copy}")
        for turn in range(length):
            if turn < length - MEASURED_TURNS:
                server.say(f"{name}-{copy}", *talk(turn))
            else:
                costs.append(server.cost(f"{name}-{copy}", *talk(turn)))
    return [costs[start : start + 5] for start in range(0, len(costs), 5)]


def cpu_a_turn(groups: list[list[Cost]]) -> str:
    return f"{median(mean(cost.cpu_ms for cost in group) for group in groups):.2f} ms"


def median_tokens(groups: list[list[Cost]]) -> str:
    return f"{median(cost.tokens for group in groups for cost in group):,.0f}"


def by_length(rig: Rig) -> str:
    kinds = [
        ("A refund every five turns", projects.grown(rig.folder / "long", 12), refund_after_refund),
        ("One run that loops", projects.endless(rig.folder / "endless"), order_after_order),
    ]
    rows = []
    for title, project, talk in kinds:
        with rig.serving(project) as server:
            last_turns(server, talk, LENGTHS[0], "warm-up")
            groups = [last_turns(server, talk, length, f"of-{length}") for length in LENGTHS]
        with rig.serving(project) as server:
            server.say("warm-up-0", *talk(LENGTHS[0]))
            cold = [server.cost(f"of-{length}-0", *talk(length)) for length in LENGTHS]
        for length, costs, first in zip(LENGTHS, groups, cold, strict=True):
            stored = f"{mean(cost.stored for group in costs for cost in group):,.0f} bytes"
            rows.append(
                [title, f"{length:,}", cpu_a_turn(costs), median_tokens(costs), stored, f"{first.cpu_ms:.1f} ms"]
            )
    return table(["Conversation", "Turns", "CPU a turn", "Tokens", "Stored a turn", "CPU after a restart"], rows)


def by_result(rig: Rig) -> str:
    rows = []
    with rig.serving(projects.grown(rig.folder / "results", 12)) as server:
        for size, start in {300: "A-10", **projects.LARGE_ORDERS}.items():
            held = [server.hold(f"{start}{copy}", f"{start}{copy}") for copy in range(REPEATS)]
            look_ups, later = [costs[1:2] for costs in held], [costs[2:] for costs in held]
            rows.append([f"{size:,} bytes", cpu_a_turn(look_ups), cpu_a_turn(later), median_tokens(later)])
    return table(["A tool's result", "CPU of its turn", "CPU of a later turn", "Tokens of a later turn"], rows)


def by_project(rig: Rig) -> str:
    rows = []
    for procedures, articles in [(12, 0), (100, 0), (1_000, 0), (12, 500), (12, 5_000)]:
        project = projects.grown(rig.folder / f"project-{procedures}-{articles}", procedures, articles)
        rig.train_router(project)
        with rig.serving(project) as server:
            held = [
                question(server, f"c-{n}") if articles else server.hold(f"c-{n}", f"A-10{n}") for n in range(REPEATS)
            ]
            title = f"{articles:,} articles, a question" if articles else f"{procedures:,} procedures"
            first, memory = f"{held[0][0].cpu_ms:,.0f} ms", f"{memory_mib(server.pid):.0f} MiB"
            rows.append([title, f"{server.startup_ms:,.0f} ms", first, cpu_a_turn(held), median_tokens(held), memory])
    return table(["Project", "Start-up", "CPU of the first turn", "CPU a turn", "Tokens", "Memory"], rows)


def question(server: Server, conversation: str) -> list[Cost]:
    server.open(conversation)
    return [server.cost(conversation, projects.ARTICLE_QUESTION, projects.ARTICLE_ANSWER)]
