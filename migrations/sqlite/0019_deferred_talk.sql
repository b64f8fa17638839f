-- Who said it, if it was not said to the bot. `/forget me` deletes by this.
ALTER TABLE deferred_updates ADD COLUMN speaker TEXT;
