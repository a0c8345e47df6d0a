-- Ids are hashes and times are milliseconds. A BIGINT key leaves SQLite's rows in the order of arrival, so a
-- batch of new pages touches few disk pages.

CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB NOT NULL);

CREATE TABLE seeds (url TEXT PRIMARY KEY, options TEXT NOT NULL);

CREATE TABLE sites (id BIGINT PRIMARY KEY, known BIGINT NOT NULL, read BIGINT NOT NULL, text_bytes BIGINT NOT NULL,
                    revisits BIGINT NOT NULL, changes BIGINT NOT NULL);

CREATE TABLE forms (id BIGINT PRIMARY KEY, state TEXT NOT NULL);

CREATE TABLE pages (
    id BIGINT PRIMARY KEY,
    site BIGINT NOT NULL,
    url TEXT NOT NULL,
    status BIGINT NOT NULL,
    reason BIGINT,
    detail TEXT,
    first_seen BIGINT NOT NULL,
    target BIGINT,
    revision BIGINT NOT NULL,
    -- The crawler's plan: NULL for a page that was only imported.
    priority BIGINT,
    next_visit BIGINT,
    plan BLOB,
    -- The stored version: NULL until there is one.
    fetched BIGINT,
    archive_file BIGINT,
    archive_offset BIGINT,
    archive_length BIGINT,
    ip TEXT,
    content_type TEXT,
    size BIGINT,
    last_modified TEXT,
    etag TEXT,
    digest BIGINT,
    fingerprint BIGINT,
    title TEXT,
    published BIGINT,
    canonical BIGINT,
    private BIGINT,
    noarchive BIGINT
);

-- The frontier: pages with a priority wait to be fetched now; the others wait for their next visit.
CREATE INDEX pages_waiting ON pages (site, priority, id) WHERE priority IS NOT NULL;
CREATE INDEX pages_scheduled ON pages (next_visit) WHERE priority IS NULL AND next_visit IS NOT NULL;

CREATE TABLE links (page BIGINT PRIMARY KEY, packed BLOB NOT NULL);

CREATE TABLE anchors (page BIGINT PRIMARY KEY, revision BIGINT NOT NULL, packed BLOB NOT NULL);
