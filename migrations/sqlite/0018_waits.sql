-- Requests and Discord's cursor gain fields in this format, inside their stored value.
-- An album's unaddressed parts go sooner than the note of a mention. The rows that are here expire at once.
ALTER TABLE message_parts RENAME COLUMN created_at TO expires_at;
