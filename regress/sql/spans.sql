-- A btree page that points into a few heap blocks is answered from those blocks' bitmaps. compare
-- raises an error if that differs from the built-in store on any TID. VACUUM then says at level
-- DEBUG1 how many pages it answered in which way.
LOAD 'jtid';
-- jtid's own btree passes list every leaf, so a vacuum uses bitmaps only in the server's loop.
SET jtid.parallel_btree = off;
CREATE TABLE log (id int, tag int) WITH (autovacuum_enabled = off);
INSERT INTO log SELECT i, i FROM generate_series(1, 60000) i;
CREATE INDEX log_ascending ON log (id);
CREATE INDEX log_descending ON log (id DESC);
CREATE INDEX log_postings ON log ((id / 2000));
CREATE INDEX ON log (tag);
CREATE VIEW calls AS
    SELECT index_name, index_tids, matched, java_calls,
        pg_relation_size(index_name) / current_setting('block_size')::int AS pages
    FROM jtid.compare('log', '{builtin,radix}', 1) WHERE store = 'radix';

-- Updates leave entries outside their page's span of blocks: a few, and then most of a page's.
UPDATE log SET tag = -tag WHERE id % 50 = 7 OR (id BETWEEN 30000 AND 40000 AND id % 100 BETWEEN 5 AND 80);
DELETE FROM log WHERE id % 3 = 0 OR id BETWEEN 10000 AND 20000;
CALL await_death();
SELECT index_name, index_tids, matched, java_calls < pages AS once_per_page FROM calls;
SET client_min_messages = debug1;
VACUUM (JTID, PARALLEL 0) log;
RESET client_min_messages;

-- A page of one key's posting lists spans many blocks. Where none has a dead TID, one call says so.
TRUNCATE log;
DROP INDEX log_ascending, log_descending, log_postings;
INSERT INTO log SELECT i, i % 20 FROM generate_series(1, 300000) i;
REINDEX TABLE log;
DELETE FROM log WHERE id BETWEEN 100000 AND 130000 OR id IN (1, 250001, 300000);
CALL await_death();
SELECT index_tids, matched, java_calls BETWEEN pages AND pages * 1.2 AS second_calls_are_few FROM calls;
SET client_min_messages = debug1;
VACUUM (JTID, PARALLEL 0, INDEX_CLEANUP on) log;
RESET client_min_messages;
SELECT index_tids, matched FROM calls;
DROP VIEW calls;
DROP TABLE log;

-- Block 0's bitmap is 0x100B6. So is the packed TID (1,182), with which the second leaf begins.
CREATE TABLE twin (id bigint, other bigint) WITH (autovacuum_enabled = off);
INSERT INTO twin SELECT i, i FROM generate_series(1, 2000) i;
CREATE INDEX ON twin (id);
DELETE FROM twin WHERE id IN (1, 2, 4, 5, 7, 16, 367) RETURNING ctid;
CALL await_death();
SELECT store, matched FROM jtid.compare('twin', '{builtin,radix}', 1);
DROP TABLE twin;
