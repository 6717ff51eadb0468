"""A large store, made of copies of the demo's sample conversations.

Each has its own customer and order numbers. They are spread over 90 days, 21 procedures and a release a week.
"""

import hashlib
import random
import re
import sqlite3
import time
from pathlib import Path

HOUR = 3_600 * 10**9
HOURS = 90 * 24
VARIANTS = 7
COPIED_AT_ONCE = 10_000

# `copies` has the number, the sample, the time and the procedure's variant of each new conversation.
COPY = f"""
BEGIN;
INSERT INTO conversations (number, id, status, created_at, updated_at, last_seq, customer)
SELECT c.number, 'copy-' || c.number, status, at, at, last_seq, digest('c' || c.number)
FROM copies c CROSS JOIN conversations s ON s.number = sample;

INSERT INTO batches (conversation, first_seq, last_seq, format, events)
SELECT c.number, first_seq, last_seq, format,
       replace(replace(events, '<customer>', 'c' || c.number), '<order>', 100000 + c.number)
FROM copies c CROSS JOIN blanks ON conversation = sample ORDER BY c.number, last_seq;

INSERT INTO runs (conversation, number, hour, procedure, release, step, state)
SELECT c.number, r.number, at / {HOUR}, procedure || '-' || variant, printf('%016x', at / {HOUR * 7 * 24}), step, state
FROM copies c CROSS JOIN runs r ON conversation = sample;

INSERT INTO inbox (conversation, call, kind, team, since, detail)
SELECT c.number, call, kind, team, at, detail FROM copies c CROSS JOIN inbox ON conversation = sample;

INSERT INTO approvals (id, conversation, tool, args, requested_at, outcome)
SELECT replace(a.id, s.id, 'copy-' || c.number), 'copy-' || c.number, tool, args, at, outcome
FROM copies c CROSS JOIN conversations s ON s.number = sample CROSS JOIN approvals a ON a.conversation = s.id;

DELETE FROM copies;
COMMIT;
"""


def blank(events: str) -> str:
    return re.sub(r"\b2[0-3]\d\d\b(?![-:])", "<order>", re.sub(r'"email":"\w+@', '"email":"<customer>@', events))


def multiply(path: Path, count: int) -> None:
    dice, now = random.Random(1), time.time_ns()
    db = sqlite3.connect(path)
    db.create_function("blank", 1, blank)
    db.create_function("digest", 1, lambda text: hashlib.sha256(text.encode()).digest()[:16])
    db.executescript("""
        PRAGMA synchronous = OFF;
        PRAGMA cache_size = -200000;
        CREATE TEMP TABLE copies (number INTEGER PRIMARY KEY, sample INTEGER, at INTEGER, variant INTEGER);
        CREATE TEMP TABLE blanks AS SELECT conversation, first_seq, last_seq, format, blank(events) AS events FROM batches;
        CREATE INDEX blanks_in_order ON blanks (conversation, last_seq);
    """)
    samples = [row[0] for row in db.execute("SELECT number FROM conversations WHERE id LIKE 'sample-%'")]
    for first in range(db.execute("SELECT max(number) FROM conversations").fetchone()[0], count, COPIED_AT_ONCE):
        copies = [
            (number, dice.choice(samples), now - HOURS * HOUR * (count - number) // count, dice.randrange(VARIANTS))
            for number in range(first + 1, min(first + COPIED_AT_ONCE, count) + 1)
        ]
        db.executemany("INSERT INTO copies VALUES (?, ?, ?, ?)", copies)
        db.executescript(COPY)
    with db:
        db.execute("DELETE FROM run_counts")
        key = "hour, state, procedure, release, step"
        db.execute(f"INSERT INTO run_counts ({key}, lane, runs) SELECT {key}, 0, count(*) FROM runs GROUP BY {key}")
        hours = [(now // HOUR - back, checker) for back in range(HOURS) for checker in (0, 1)]
        tokens = "INSERT INTO tokens VALUES (?1, ?2, 'model-' || ?2, 0, 140, 90000 - 70000 * ?2, 9000, 5000)"
        db.executemany(tokens, hours)
    db.close()
