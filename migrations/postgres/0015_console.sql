-- Conversations also gain fields in this format, inside their stored value.

-- A row belongs to one conversation, whose step holds the lock, so no two steps wait for each other here.
CREATE TABLE daily_figures (
    day BIGINT NOT NULL,
    conversation TEXT NOT NULL,
    person TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    -- In billionths of the prices' currency.
    cost BIGINT NOT NULL,
    goals_set BIGINT NOT NULL,
    goals_met BIGINT NOT NULL,
    errors BIGINT NOT NULL,
    PRIMARY KEY (day, conversation, person)
);
CREATE INDEX daily_figures_by_person ON daily_figures (person, day);

-- Turns that gave no answer. Nothing that anyone said is in them.
CREATE TABLE failed_turns (
    conversation TEXT NOT NULL,
    gateway TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX failed_turns_by_age ON failed_turns (created_at, conversation);
CREATE INDEX failed_turns_by_gateway ON failed_turns (gateway, created_at);

CREATE TABLE goal_timeline (
    conversation TEXT NOT NULL,
    goal TEXT NOT NULL,
    number BIGINT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX goal_timeline_in_order ON goal_timeline (conversation, goal, number);

-- Repeats the names in a conversation's state, folded, so that a search reads no state.
CREATE TABLE conversation_names (
    conversation TEXT PRIMARY KEY,
    folded TEXT NOT NULL
);

-- The thread that the conversation was in after the step: '' for none, and null where that was not noted.
ALTER TABLE events ADD COLUMN thread TEXT;

ALTER TABLE users ADD COLUMN folded_name TEXT NOT NULL DEFAULT '';
UPDATE users SET folded_name = LOWER(name);
-- Their roles, and the group, as their latest message showed them.
ALTER TABLE users ADD COLUMN sighting TEXT;
CREATE INDEX users_by_name ON users (folded_name, id);
-- Whoever owns a goal is among the people. Their name comes with their next message.
INSERT INTO users (id) SELECT DISTINCT owner FROM goals WHERE TRUE ON CONFLICT DO NOTHING;

-- A search finds threads, and has to name their conversations.
CREATE INDEX conversations_by_thread ON conversations (thread);

-- A goal whose run waits for a person is listed with those that need one.
UPDATE goals SET state = 'needs_user' WHERE state = 'running' AND body LIKE '%"state":{"needs_you":%';
CREATE INDEX goals_recent ON goals (created_at DESC, id, state);
CREATE INDEX goals_by_owner ON goals (owner, created_at DESC, id);
CREATE INDEX goals_by_id ON goals (id);
CREATE INDEX grants_by_holder ON grants (holder);
CREATE INDEX grants_by_giver ON grants (giver);
