"""The side-by-side project, grown to a size."""

import json
import random
from itertools import islice
from pathlib import Path

from side_by_side.measure import HERE, THINGS, VERBS, other_requests, with_procedures

# How the numbers of the orders begin whose look-up gives this many bytes.
LARGE_ORDERS = {100_000: "A-100K", 1_000_000: "A-1000K"}
ARTICLE_QUESTION = "How long do you keep a lost umbrella?"
ARTICLE_ANSWER = "We keep a lost umbrella for six weeks."
WORDS_IN_ARTICLE = 300

# The rule reads the very end of the result, and the conversation goes to staff if that is not there.
LAST_SCAN = """3. If `results.lookup_order.history[size(results.lookup_order.history) - 1].status != "delivered"`:"""
ENDLESS_RUN = """starts: first_message
procedure:
  main:
    - {id: ask, say: Which order?}
    - Fetch it with @lookup_order.
    - say: "{{ results.lookup_order.order_number }} was delivered."
    - goto: ask
"""


def grown(folder: Path, procedures: int, articles: int = 0) -> Path:
    with_procedures(HERE / "sop", folder, procedures)
    damaged = folder / "procedures" / "damaged.md"
    # The limit is on a conversation's sum, and one conversation here has a thousand refunds.
    text = damaged.read_text().replace("$400", "$400000")
    damaged.write_text(text.replace("3. If delivery was over 30 days ago:", LAST_SCAN))
    (folder / "tests").mkdir()
    for wish, thing, name in islice(other_requests(), procedures - 1):
        (folder / "tests" / f"{name}.yaml").write_text(json.dumps(scenario(wish, thing, name)))
    if articles:
        write_articles(folder / "knowledge", articles)
    return folder


def endless(folder: Path) -> Path:
    with_procedures(HERE / "sop", folder, 1)
    (folder / "procedures" / "where.yaml").write_text(ENDLESS_RUN)
    return folder


def scenario(wish: str, thing: str, name: str) -> dict[str, object]:
    number = {f"{thing}_number": "5512"}
    moves = [
        {"start": name},
        {"call": f"find_{thing}", "args": number},
        {"done": True},
        {"call": f"update_{thing}", "args": number | {"change": wish}},
    ]
    return {
        "name": wish,
        "tools": {f"find_{thing}": {"returns": number | {"locked": False}}, f"update_{thing}": {"returns": {}}},
        "turns": [
            {"customer": f"I want to {wish}, 5512", "model": moves, "expect": {"status": "awaiting_confirmation"}},
            {"customer": "Yes", "expect": {"called": [f"update_{thing}"]}},
        ],
    }


def write_articles(folder: Path, count: int) -> None:
    """One has the answer. The others are made-up words, a few common and most rare, among those of the question."""
    dice = random.Random(1)
    made_up = ["".join(dice.choices("abdeiklmnoprstu", k=7)) for _ in range(20_000)]
    words = ["how", "long", "keep", "lost", *THINGS, *VERBS, *made_up]
    folder.mkdir()
    (folder / "umbrellas.md").write_text(f"# Lost umbrellas\n\n{ARTICLE_ANSWER}\n")
    for number in range(count - 1):
        text = " ".join(words[int(len(words) ** dice.random()) - 1] for _ in range(WORDS_IN_ARTICLE))
        (folder / f"article-{number}.md").write_text(f"# Article {number}\n\n{text}.\n")
