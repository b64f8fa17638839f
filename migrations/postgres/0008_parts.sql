-- The parts of albums and cut pastes in groups, of which only one has the bot's mention.
CREATE TABLE message_parts (
    conversation TEXT NOT NULL,
    sender TEXT NOT NULL,
    number BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (conversation, sender, number)
);
CREATE INDEX message_parts_age ON message_parts (created_at);

-- Threads that are conversations of their own, where a message alone does not show it.
CREATE TABLE topics (
    id TEXT PRIMARY KEY
);
