-- Indexes that let a page of any list cost what it holds.

-- The entries written first after a restore or a retry. Between two of them, a line is a range of numbers.
CREATE INDEX messages_forks ON messages (thread, seq, parent) WHERE parent <> seq - 1;
-- Tool calls and their results. A quote inside a JSON string is escaped, so no message's text matches.
CREATE INDEX messages_tools ON messages (thread, seq) WHERE body LIKE '{"tool":%' OR body LIKE '%"calls":[%';

CREATE INDEX conversations_recent ON conversations (updated_at DESC, id);
CREATE INDEX conversations_recent_by_channel ON conversations (channel, updated_at DESC, id);

DROP INDEX approvals_by_conversation;
CREATE INDEX approvals_by_conversation ON approvals (conversation, created_at, id);
CREATE INDEX approvals_pending ON approvals (created_at, id) WHERE pending = 1;
CREATE INDEX approvals_pending_by_conversation ON approvals (conversation, created_at, id) WHERE pending = 1;

CREATE INDEX audit_chains_in_order ON audit_chains (conversation, chain);

-- Updates that are confirmed to their platform, and could not be admitted yet.
CREATE TABLE deferred_updates (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    position BIGINT NOT NULL,
    -- Both are null for an update that is no message and no press.
    conversation TEXT,
    request TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (channel, chat, position)
);
