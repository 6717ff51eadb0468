-- A version never changes. One without text is the deletion of its file.
CREATE TABLE versions (
    number  INTEGER PRIMARY KEY,
    path    TEXT NOT NULL,
    version INTEGER NOT NULL,
    name    TEXT NOT NULL,
    author  TEXT NOT NULL,
    note    TEXT,
    at      INTEGER NOT NULL,
    text    TEXT,
    UNIQUE (path, version)
) STRICT;
CREATE INDEX versions_by_path ON versions (path);

-- `latest`, `live` and `imported` are versions of `path`. With `waiting`, errors kept the imported one from going live.
CREATE TABLE sources (
    number   INTEGER PRIMARY KEY,
    path     TEXT NOT NULL UNIQUE,
    identity TEXT NOT NULL,
    latest   INTEGER NOT NULL,
    live     INTEGER,
    imported INTEGER,
    waiting  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sources_by_identity ON sources (identity);

CREATE VIEW source_states AS
SELECT s.number, s.path, s.identity, s.live, s.imported, s.waiting,
       v.version, v.name, v.author, v.note, v.at, v.text, v.text IS NULL AS deleted,
       l.text AS live_text, v.text IS NOT l.text AS is_draft
FROM sources s
JOIN versions v ON v.path = s.path AND v.version = s.latest
LEFT JOIN versions l ON l.path = s.path AND l.version = s.live;

-- The last one is live. `release` is an id in `releases`, and comes again after a rollback.
CREATE TABLE publications (
    number  INTEGER PRIMARY KEY,
    release TEXT NOT NULL,
    author  TEXT NOT NULL,
    note    TEXT,
    at      INTEGER NOT NULL
) STRICT;

CREATE TABLE publication_changes (
    publication INTEGER NOT NULL,
    path        TEXT NOT NULL,
    old         INTEGER,
    new         INTEGER,
    PRIMARY KEY (publication, path)
) STRICT, WITHOUT ROWID;
