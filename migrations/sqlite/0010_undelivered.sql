-- Replies and turns also gain fields in this format, inside their stored value.
-- The conversation in which a person last wrote in private. They hear there when a group refuses their answer.
ALTER TABLE users ADD COLUMN private_chat TEXT;
