-- Conversations, turns and replies also gain fields in this format, inside their stored value.

CREATE TABLE schedules (
    id TEXT PRIMARY KEY,
    -- Where it was made, and answers.
    conversation TEXT NOT NULL,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    is_running BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Its next time. Null unless it is active.
    due BIGINT,
    -- When a repeating one was given that time. If that lies far ahead, the clock has been set back.
    advanced_at BIGINT,
    -- Since when it has been over, or has waited to be confirmed. It is pruned from then on.
    idle_since BIGINT,
    body TEXT NOT NULL
);
CREATE INDEX schedules_due ON schedules (due) WHERE due IS NOT NULL;
CREATE INDEX schedules_advanced ON schedules (advanced_at) WHERE advanced_at IS NOT NULL;
CREATE INDEX schedules_idle ON schedules (idle_since) WHERE idle_since IS NOT NULL;
CREATE INDEX schedules_by_conversation ON schedules (conversation);
CREATE INDEX schedules_by_owner ON schedules (owner);
CREATE INDEX schedules_by_age ON schedules (created_at, id);

-- The conversations that a chat's schedules have run in. They outlive their schedules, until the chat is erased.
CREATE TABLE run_conversations (
    home TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (home, id)
);
