-- Conversations and replies also gain fields in this format, inside their stored value.
-- Each chat's newest permit to reply, on platforms that give one with a message.
CREATE TABLE tickets (
    conversation TEXT PRIMARY KEY,
    ticket TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    uses BIGINT NOT NULL,
    used BIGINT NOT NULL,
    -- The use that the part in flight was given, which may be of an earlier ticket.
    pinned TEXT
);
CREATE INDEX tickets_age ON tickets (expires_at);
