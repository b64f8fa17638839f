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
    id INTEGER PRIMARY KEY,
    thread TEXT NOT NULL,
    seq BIGINT NOT NULL,
    words TEXT NOT NULL,
    UNIQUE (thread, seq)
);
CREATE VIRTUAL TABLE search_index USING fts5 (
    words, content = 'search_entries', content_rowid = 'id', tokenize = 'porter ascii'
);
-- Otherwise a deletion only adds a mark, which itself holds the words.
INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER search_entries_added AFTER INSERT ON search_entries BEGIN
    INSERT INTO search_index (rowid, words) VALUES (new.id, new.words);
END;
CREATE TRIGGER search_entries_deleted AFTER DELETE ON search_entries BEGIN
    INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.id, old.words);
END;
