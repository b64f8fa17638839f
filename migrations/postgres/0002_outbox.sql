-- What a reply says, written once. Its row in outbox is rewritten for each part that is sent.
CREATE TABLE outbox_bodies (
    conversation TEXT NOT NULL,
    position BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, position),
    FOREIGN KEY (conversation, position) REFERENCES outbox (conversation, position) ON DELETE CASCADE
);
INSERT INTO outbox_bodies (conversation, position, body) SELECT conversation, position, body FROM outbox;
ALTER TABLE outbox DROP COLUMN body;

-- When the wait that ends at due began. If that lies ahead, the clock was set back, and the wait is over.
ALTER TABLE outbox ADD COLUMN waiting_since BIGINT;
UPDATE outbox SET waiting_since = created_at WHERE due > 0 AND parked IS NULL;

-- Without its last column, SQLite would take the primary key instead, and step over every parked row.
CREATE INDEX outbox_owed ON outbox (conversation, position, parked) WHERE parked IS NULL;
CREATE INDEX outbox_due ON outbox (due) WHERE parked IS NULL;
CREATE INDEX outbox_waiting ON outbox (waiting_since) WHERE waiting_since IS NOT NULL;
CREATE INDEX outbox_parked ON outbox (created_at, position) WHERE parked IS NOT NULL;
