-- SQLite's pages are now written without scraps of rows, so no erasure asks for a rewrite.
DELETE FROM erasures WHERE kind IN ('traces', 'scraps');

-- From here on, each database has its own text search. Its ids are now in the order of the messages' times, so it is
-- emptied, and fills itself again.
DROP TRIGGER search_entries_deleted;
DELETE FROM search_entries;
INSERT INTO search_index (search_index) VALUES ('delete-all');

-- Has a row while the index's keys may hold words that were erased.
CREATE TABLE search_merges (has_begun INTEGER PRIMARY KEY);
CREATE TRIGGER search_entries_deleted AFTER DELETE ON search_entries BEGIN
    INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.id, old.words);
    INSERT INTO search_merges (has_begun) VALUES (0) ON CONFLICT DO NOTHING;
END;

-- One last rewrite takes out the scraps that are there already.
INSERT INTO erasures (kind, owner, up_to) SELECT 'rewrite', '', 0 WHERE EXISTS (SELECT 1 FROM conversations)
ON CONFLICT DO NOTHING;
