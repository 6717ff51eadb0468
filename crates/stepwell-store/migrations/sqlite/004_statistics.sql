-- All of this is derived from the events. An `hour` counts the hours since 1970.

-- `state` is a run's outcome or, until it has one, `open` or `waiting`. `hour` is when it last moved.
CREATE TABLE runs (
    conversation INTEGER NOT NULL,
    number       INTEGER NOT NULL,
    hour         INTEGER NOT NULL,
    procedure    TEXT NOT NULL,
    release      TEXT NOT NULL,
    step         TEXT NOT NULL,
    state        TEXT NOT NULL,
    PRIMARY KEY (conversation, number)
) STRICT, WITHOUT ROWID;

-- Each row of `runs` is counted here exactly once.
CREATE TABLE run_counts (
    hour      INTEGER NOT NULL,
    state     TEXT NOT NULL,
    procedure TEXT NOT NULL,
    release   TEXT NOT NULL,
    step      TEXT NOT NULL,
    runs      INTEGER NOT NULL,
    PRIMARY KEY (hour, state, procedure, release, step)
) STRICT, WITHOUT ROWID;

CREATE TABLE tokens (
    hour    INTEGER NOT NULL,
    checker INTEGER NOT NULL,
    model   TEXT NOT NULL,
    calls   INTEGER NOT NULL,
    input   INTEGER NOT NULL,
    cached  INTEGER NOT NULL,
    output  INTEGER NOT NULL,
    PRIMARY KEY (hour, checker, model)
) STRICT, WITHOUT ROWID;

-- What waits for staff now. `call` is 0 where that is the conversation itself.
CREATE TABLE inbox (
    number       INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    call         INTEGER NOT NULL,
    kind         TEXT NOT NULL,
    team         TEXT,
    since        INTEGER NOT NULL,
    detail       TEXT NOT NULL,
    UNIQUE (conversation, call)
) STRICT;
CREATE INDEX inbox_by_kind ON inbox (kind, team);
CREATE INDEX inbox_by_age ON inbox (since, number, kind, team);

-- A row for each conversation, under its number, as of the batch in `words_until`. It keeps no text.
CREATE VIRTUAL TABLE words USING fts5 (
    id, customer, said, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TABLE words_until (batch INTEGER NOT NULL) STRICT;
INSERT INTO words_until VALUES (0);
