-- A file is being written while it has a writer, can be read once it has a digest, and is garbage once its thread is ''.
CREATE TABLE files (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    -- A file that was stored before files had threads has its conversation's id here.
    thread TEXT NOT NULL,
    -- The replica that is writing it.
    writer TEXT,
    digest TEXT,
    size BIGINT NOT NULL DEFAULT 0,
    is_manifest BIGINT NOT NULL DEFAULT 0,
    -- Counts up within the thread. The quota takes the lowest first.
    last_use BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX files_by_digest ON files (conversation, digest);
CREATE INDEX files_by_use ON files (thread, last_use, size);
CREATE INDEX files_unfinished ON files (writer) WHERE writer IS NOT NULL;

CREATE TABLE file_chunks (
    -- Deferred, so that a copy can fill the tables in any order.
    file TEXT NOT NULL REFERENCES files (id) ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    -- The offset of its first byte.
    start BIGINT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (file, start)
);

-- What has been erased and is yet to be deleted: in the table named by kind, an owner's rows up to a number.
CREATE TABLE erasures (
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    up_to BIGINT NOT NULL,
    PRIMARY KEY (kind, owner, up_to)
) WITHOUT ROWID;

CREATE INDEX inbox_by_age ON inbox (created_at);
CREATE INDEX events_by_age ON events (created_at);
CREATE INDEX overheard_by_age ON overheard (created_at);
CREATE INDEX overheard_by_speaker ON overheard (speaker);
CREATE INDEX pairings_by_expiry ON pairings (expires_at);
