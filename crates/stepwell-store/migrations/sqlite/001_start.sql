-- Times are nanoseconds since 1970. `number` counts rows in the order they were made, which is how lists are paged.

CREATE TABLE conversations (
    number     INTEGER PRIMARY KEY,
    id         TEXT NOT NULL UNIQUE,
    status     TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    last_seq   INTEGER NOT NULL,
    wake_at    INTEGER
) STRICT;
CREATE INDEX conversations_by_status ON conversations (status);
CREATE INDEX conversations_by_wake ON conversations (wake_at) WHERE wake_at IS NOT NULL;

-- One row for each commit. Rows go at the end of the table, whatever their conversation, so pages fill up.
CREATE TABLE batches (
    conversation INTEGER NOT NULL,
    first_seq    INTEGER NOT NULL,
    last_seq     INTEGER NOT NULL,
    events       TEXT NOT NULL,
    UNIQUE (conversation, last_seq)
) STRICT;

CREATE TABLE approvals (
    number       INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    tool         TEXT NOT NULL,
    args         TEXT NOT NULL,
    requested_at INTEGER NOT NULL,
    outcome      TEXT
) STRICT;
CREATE INDEX approvals_by_outcome ON approvals (outcome);

CREATE TABLE reservations (
    conversation TEXT NOT NULL,
    call         INTEGER NOT NULL,
    key          TEXT NOT NULL,
    amount       TEXT NOT NULL,
    at           INTEGER NOT NULL,
    PRIMARY KEY (conversation, call, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX reservations_by_key ON reservations (key, at, amount);

CREATE TABLE releases (
    id      TEXT NOT NULL PRIMARY KEY,
    sources TEXT NOT NULL
) STRICT;
