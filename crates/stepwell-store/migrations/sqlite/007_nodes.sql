-- A process that runs turns. It counts as dead after `until`, in milliseconds by the database's own clock.
CREATE TABLE nodes (id INTEGER PRIMARY KEY, until INTEGER NOT NULL) STRICT;

-- `holder` is the node that is to finish the turn. `customer` is a digest of the customer's id.
ALTER TABLE conversations ADD COLUMN holder INTEGER;
ALTER TABLE conversations ADD COLUMN customer BLOB;
UPDATE conversations SET customer = (
    SELECT digest(CAST(events ->> '$[0].customer.id' AS TEXT)) FROM batches
    WHERE conversation = conversations.number ORDER BY last_seq LIMIT 1
);
CREATE INDEX conversations_by_holder ON conversations (holder) WHERE holder IS NOT NULL;
CREATE INDEX conversations_by_customer ON conversations (customer) WHERE customer IS NOT NULL;
CREATE INDEX approvals_by_conversation ON approvals (conversation);

-- `format` is that of the events.
ALTER TABLE batches RENAME TO old;
CREATE TABLE batches (
    number       INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL,
    first_seq    INTEGER NOT NULL,
    last_seq     INTEGER NOT NULL,
    format       INTEGER NOT NULL,
    events       TEXT NOT NULL,
    UNIQUE (conversation, last_seq)
) STRICT;
INSERT INTO batches SELECT rowid, conversation, first_seq, last_seq, 1, events FROM old;
DROP TABLE old;

-- `key` is a digest, so that a limit outlives the erasure of the customer whom it is for.
ALTER TABLE reservations RENAME TO old;
CREATE TABLE reservations (
    conversation TEXT NOT NULL,
    call         INTEGER NOT NULL,
    key          BLOB NOT NULL,
    amount       TEXT NOT NULL,
    at           INTEGER NOT NULL,
    PRIMARY KEY (conversation, call, key)
) STRICT, WITHOUT ROWID;
INSERT INTO reservations SELECT conversation, call, digest(key), amount, at FROM old;
DROP TABLE old;
CREATE INDEX reservations_by_key ON reservations (key, at, amount);

-- A count is the sum of its lanes.
ALTER TABLE run_counts RENAME TO old;
CREATE TABLE run_counts (
    hour      INTEGER NOT NULL,
    state     TEXT NOT NULL,
    procedure TEXT NOT NULL,
    release   TEXT NOT NULL,
    step      TEXT NOT NULL,
    lane      INTEGER NOT NULL,
    runs      INTEGER NOT NULL,
    PRIMARY KEY (hour, state, procedure, release, step, lane)
) STRICT, WITHOUT ROWID;
INSERT INTO run_counts SELECT hour, state, procedure, release, step, 0, runs FROM old;
DROP TABLE old;

ALTER TABLE tokens RENAME TO old;
CREATE TABLE tokens (
    hour    INTEGER NOT NULL,
    checker INTEGER NOT NULL,
    model   TEXT NOT NULL,
    lane    INTEGER NOT NULL,
    calls   INTEGER NOT NULL,
    input   INTEGER NOT NULL,
    cached  INTEGER NOT NULL,
    output  INTEGER NOT NULL,
    PRIMARY KEY (hour, checker, model, lane)
) STRICT, WITHOUT ROWID;
INSERT INTO tokens SELECT hour, checker, model, 0, calls, input, cached, output FROM old;
DROP TABLE old;

-- Long conversations that the index of words has passed over for now.
CREATE TABLE words_behind (conversation INTEGER PRIMARY KEY) STRICT;

-- A switch is on while it has a row.
CREATE TABLE switches (name TEXT NOT NULL PRIMARY KEY) STRICT, WITHOUT ROWID;

-- What nodes tell each other for a short while.
CREATE TABLE memos (name TEXT NOT NULL PRIMARY KEY, until INTEGER NOT NULL, value TEXT NOT NULL) STRICT;
CREATE INDEX memos_by_age ON memos (until);

CREATE INDEX deeds_by_subject ON deeds (substr(subject, 1, 130));
