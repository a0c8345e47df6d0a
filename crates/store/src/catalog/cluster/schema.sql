-- What only a cluster needs. Times here are the server's, so that workers' clocks need not agree.

CREATE FUNCTION clock() RETURNS BIGINT LANGUAGE sql AS 'SELECT (extract(epoch FROM statement_timestamp()) * 1000)::BIGINT';

CREATE SEQUENCE revisions;
CREATE SEQUENCE writers AS INTEGER CYCLE;

-- Each writer holds an advisory lock on its number for as long as its session lasts.
CREATE VIEW living_writers AS
    SELECT objid::BIGINT AS id FROM pg_locks
    WHERE locktype = 'advisory' AND classid = 1397641218 AND objsubid = 2 AND granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database());

-- Batches that the index may lack.
CREATE TABLE unindexed (revision BIGINT PRIMARY KEY, writer BIGINT NOT NULL);
CREATE INDEX pages_by_revision ON pages (revision) WHERE revision > 0;
CREATE INDEX anchors_by_revision ON anchors (revision);

CREATE TABLE workers (id BIGINT PRIMARY KEY, expires BIGINT NOT NULL, busy BIGINT NOT NULL, hungry BIGINT NOT NULL);

-- A site needs a worker from `due` on, and may be asked from `resume` on. `server` is its IP address, while leased.
CREATE TABLE leases (site BIGINT PRIMARY KEY, due BIGINT, resume BIGINT NOT NULL DEFAULT 0, worker BIGINT, server TEXT);
CREATE INDEX leases_by_due ON leases (due) WHERE due IS NOT NULL;
CREATE INDEX leases_by_worker ON leases (worker) WHERE worker IS NOT NULL;
CREATE INDEX leases_by_server ON leases (server) WHERE server IS NOT NULL;
CREATE INDEX pages_scheduled_by_site ON pages (site, next_visit) WHERE priority IS NULL AND next_visit IS NOT NULL;

-- What others have found for a site, until its worker takes it in.
CREATE TABLE notes (site BIGINT NOT NULL, note TEXT NOT NULL);
CREATE INDEX notes_by_site ON notes (site);

CREATE TABLE files (name TEXT PRIMARY KEY, content BLOB, version BIGINT NOT NULL);
