-- SQLite's pages are now written without scraps of rows, so no erasure asks for a rewrite.
DELETE FROM erasures WHERE kind IN ('traces', 'scraps');

-- From here on, each database has its own text search. Its ids are now in the order of the messages' times, so it is
-- emptied, and fills itself again.
TRUNCATE search_entries;
ALTER TABLE search_entries ADD COLUMN id BIGINT NOT NULL;
CREATE INDEX search_entries_in_order ON search_entries (id);
-- An id's last 20 bits.
CREATE SEQUENCE search_ties MINVALUE 0 MAXVALUE 1048575 CYCLE;
