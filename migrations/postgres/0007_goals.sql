-- Goals also gain fields in this format, inside their stored value. An older process would drop them, so it must stop.
ALTER TABLE users ADD COLUMN timezone TEXT;
