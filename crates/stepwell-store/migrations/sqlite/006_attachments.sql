-- `content` comes last, so that reading the other columns does not page through it.
CREATE TABLE attachments (
    conversation TEXT NOT NULL,
    id           TEXT NOT NULL,
    name         TEXT NOT NULL,
    media_type   TEXT NOT NULL,
    created_at   INTEGER NOT NULL,
    content      BLOB NOT NULL,
    UNIQUE (conversation, id)
) STRICT;

-- At most one row: the key that signs the chat widget's tokens.
CREATE TABLE widget_key (
    number INTEGER PRIMARY KEY CHECK (number = 1),
    key    TEXT NOT NULL
) STRICT;
