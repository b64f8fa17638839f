-- Runs, goals, threads and messages also gain fields in this format, inside their stored value.

CREATE TABLE memories (
    id TEXT PRIMARY KEY,
    -- Whose memory it is: a conversation's id, without its topic where topics share one.
    chat TEXT NOT NULL,
    -- Where it was said.
    conversation TEXT NOT NULL,
    author TEXT NOT NULL,
    author_name TEXT NOT NULL,
    fact TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (chat, fact)
);
CREATE INDEX memories_by_conversation ON memories (conversation);
CREATE INDEX memories_recent ON memories (created_at, id);

-- From here on, each database has its own text search. It is filled from `messages` on demand, and is never copied.
CREATE TABLE search_entries (
    thread TEXT NOT NULL,
    seq BIGINT NOT NULL,
    words TEXT NOT NULL,
    lexemes TSVECTOR GENERATED ALWAYS AS (to_tsvector('english', words)) STORED,
    PRIMARY KEY (thread, seq)
);
CREATE INDEX search_index ON search_entries USING GIN (lexemes);
