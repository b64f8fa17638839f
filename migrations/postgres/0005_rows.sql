-- A conversation's turns, goals and grants leave its state for rows of their own.

ALTER TABLE conversations RENAME COLUMN errand_due TO background_due;
ALTER TABLE conversations RENAME COLUMN errand_owner TO background_owner;
-- The thread that the conversation is bound to.
ALTER TABLE conversations ADD COLUMN thread TEXT;
-- Raised by every step that changes anything.
ALTER TABLE conversations ADD COLUMN version BIGINT NOT NULL DEFAULT 0;

-- Work that has been taken up, commands that wait, and timers. A conversation has few, and each step reads them.
CREATE TABLE turns (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    sender TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
);

-- People's messages that are not part of a turn yet. There may be thousands, and only the first are read.
CREATE TABLE queued_messages (
    conversation TEXT NOT NULL,
    position BIGINT NOT NULL,
    sender TEXT NOT NULL,
    -- The places of the queue that it takes: none if it only goes on with the message before it.
    weight BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, position)
);

-- Past ones too.
CREATE TABLE goals (
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    -- 1 for the goal that its thread has now.
    is_current BIGINT NOT NULL,
    owner TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (thread, id)
);
CREATE INDEX goals_current ON goals (thread, is_current);
CREATE INDEX goals_by_conversation ON goals (conversation, created_at);
CREATE INDEX goals_by_state ON goals (state, owner);

CREATE TABLE grants (
    thread TEXT NOT NULL,
    id TEXT NOT NULL,
    conversation TEXT NOT NULL,
    giver TEXT,
    holder TEXT,
    body TEXT NOT NULL,
    PRIMARY KEY (thread, id)
);
CREATE INDEX grants_by_conversation ON grants (conversation);

-- The project folder that a conversation last worked in. No two overlap, and one holds only while its thread is at work.
CREATE TABLE folder_claims (
    conversation TEXT PRIMARY KEY,
    thread TEXT NOT NULL,
    folder TEXT NOT NULL
);

-- Records that could not be read, as they were found.
CREATE TABLE unreadable (
    conversation TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    error TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
);

-- A column for each fact, so that changing one never writes back another.
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL DEFAULT '',
    handle TEXT,
    lang TEXT,
    writes_in TEXT,
    is_paired BIGINT NOT NULL DEFAULT 0,
    is_admin BIGINT NOT NULL DEFAULT 0,
    is_unheard BIGINT NOT NULL DEFAULT 0,
    admin_chat TEXT
);
CREATE INDEX users_admins ON users (id) WHERE admin_chat IS NOT NULL;
