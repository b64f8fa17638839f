-- Conversations, turns, goals and messages also gain fields in this format, inside their stored value.

-- Who first used each `@name` of an access list. The name is in lower case.
CREATE TABLE bound_names (
    channel TEXT NOT NULL,
    name TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (channel, name)
);

-- The conversation whose `/listen on` had it kept, where that is not its own.
ALTER TABLE overheard ADD COLUMN listener TEXT;
CREATE INDEX overheard_listener ON overheard (listener) WHERE listener IS NOT NULL;
