-- The last batch whose events have been turned into deliveries. There is no row while nothing is to be delivered.
CREATE TABLE outbox_until (batch INTEGER NOT NULL) STRICT;

-- A delivery is removed when it succeeds. Of those for one endpoint and conversation, only the first has a `due_at`.
CREATE TABLE deliveries (
    number       INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint     TEXT NOT NULL,
    conversation TEXT NOT NULL,
    seq          INTEGER NOT NULL,
    body         TEXT NOT NULL,
    since        INTEGER NOT NULL,
    attempts     INTEGER NOT NULL DEFAULT 0,
    due_at       INTEGER,
    given_up     INTEGER NOT NULL DEFAULT 0,
    error        TEXT
) STRICT;
CREATE INDEX deliveries_in_order ON deliveries (endpoint, given_up, conversation);
CREATE INDEX deliveries_by_due ON deliveries (endpoint, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX deliveries_by_age ON deliveries (since);

-- An endpoint that answered 410 while its settings had this digest.
CREATE TABLE gone_endpoints (endpoint TEXT NOT NULL PRIMARY KEY, settings TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- What a channel remembers of a conversation beside its events.
CREATE TABLE channel_notes (
    conversation TEXT NOT NULL,
    name         TEXT NOT NULL,
    value        TEXT NOT NULL,
    PRIMARY KEY (conversation, name)
) STRICT, WITHOUT ROWID;
