-- Times are milliseconds since the Unix epoch. Columns named state or body hold JSON.

-- One row is a conversation's whole live state: its binding, its goal, its pause and its queued turns.
-- The other columns repeat parts of it, so that due work can be found without reading every row.
CREATE TABLE conversations (
    id TEXT PRIMARY KEY,
    channel TEXT NOT NULL,
    state TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    queued BIGINT NOT NULL DEFAULT 0,
    work_due BIGINT,
    work_owner TEXT,
    errand_due BIGINT,
    errand_owner TEXT
);
CREATE INDEX conversations_work ON conversations (work_due) WHERE work_due IS NOT NULL;
CREATE INDEX conversations_errands ON conversations (errand_due) WHERE errand_due IS NOT NULL;
CREATE INDEX conversations_queued ON conversations (queued) WHERE queued > 0;

-- Threads that their conversation has left. The current one is in the conversation's state.
CREATE TABLE threads (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    state TEXT NOT NULL
);
CREATE INDEX threads_by_conversation ON threads (conversation);

CREATE TABLE messages (
    thread TEXT NOT NULL,
    seq BIGINT NOT NULL,
    parent BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (thread, seq)
);

CREATE TABLE checkpoints (
    thread TEXT NOT NULL,
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (thread, number)
);

CREATE TABLE blobs (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (conversation, id)
);

-- The ids of the inbound events that have been taken, so that a redelivery changes nothing.
CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL
);

-- The events of one step, under the number of its last.
CREATE TABLE events (
    conversation TEXT NOT NULL,
    last_number BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, last_number)
);

-- Replies that are owed. A row is deleted once it is delivered.
CREATE TABLE outbox (
    conversation TEXT NOT NULL,
    position BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    parts_sent BIGINT NOT NULL DEFAULT 0,
    attempts BIGINT NOT NULL DEFAULT 0,
    -- Sends of the next part that were begun and may have landed.
    unconfirmed BIGINT NOT NULL DEFAULT 0,
    due BIGINT NOT NULL DEFAULT 0,
    owner TEXT,
    -- Why it can never be delivered.
    parked TEXT,
    PRIMARY KEY (conversation, position)
);

CREATE TABLE cards (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
);

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    pending BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX approvals_by_conversation ON approvals (conversation);

CREATE TABLE overheard (
    conversation TEXT NOT NULL,
    position BIGINT NOT NULL,
    speaker TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, position)
);

CREATE TABLE people (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL
);

CREATE TABLE pairings (
    code TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    body TEXT NOT NULL
);

-- A group that its platform gave a new id keeps the conversation and the access of the old one.
CREATE TABLE moved_chats (
    channel TEXT NOT NULL,
    chat TEXT NOT NULL,
    former TEXT NOT NULL,
    PRIMARY KEY (channel, chat)
);

-- The message up to which a channel has dealt with everything. Catching up starts no earlier.
CREATE TABLE heard (
    channel TEXT PRIMARY KEY,
    message TEXT NOT NULL
);

CREATE TABLE daily_tokens (
    day BIGINT NOT NULL,
    scope TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    PRIMARY KEY (day, scope)
);

-- The newest record of each audit chain, so that a removed tail shows.
CREATE TABLE audit_chains (
    chain TEXT PRIMARY KEY,
    conversation TEXT NOT NULL,
    seq BIGINT NOT NULL,
    hash TEXT NOT NULL
);

CREATE TABLE audit (
    chain TEXT NOT NULL,
    seq BIGINT NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (chain, seq)
);

-- A claim holds while its owner's lease does.
CREATE TABLE replicas (
    id TEXT PRIMARY KEY,
    alive_until BIGINT NOT NULL
);

-- Jobs that one replica does for all, such as polling a bot.
CREATE TABLE roles (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL
);
