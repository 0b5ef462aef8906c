-- Under GIN, C code reads the radix store's bytes; under btree, Java does. compare raises an error
-- if either differs from the built-in store on any TID. Rows of one NULL fill a page to offset 291.
-- java_calls counts the calls that were really made, so it is 0 only if C did the reading.
CREATE TABLE narrow (tags int[]) WITH (autovacuum_enabled = off);
CREATE INDEX ON narrow (tags);
CREATE INDEX ON narrow USING gin (tags);
CREATE VIEW positions AS SELECT ctid AS t, block_of(ctid) AS block, item_of(ctid) AS item FROM narrow;
INSERT INTO narrow SELECT NULL FROM generate_series(1, 291 * 64 * 7);
SELECT max(ctid) FROM narrow;

-- Each leaf of 64 blocks gets another kind of container. Every fifth block stays clean.
CREATE TEMP TABLE deleted AS WITH gone AS (
    DELETE FROM positions WHERE block % 5 <> 2 AND CASE block / 64
        WHEN 0 THEN hashtid(t) % 3 = 0                           -- bitmaps
        WHEN 1 THEN hashtid(t) % 2 = 0 AND item < 24             -- bitmaps shorter than the page
        WHEN 2 THEN item BETWEEN block - 127 AND block + 64      -- runs, to offset 255
        WHEN 3 THEN item BETWEEN block + 10 AND block + 36       -- runs across offset 255
        WHEN 4 THEN item <= 255 AND item % (20 + block % 64) = 15 -- arrays of 3 to 13, to offset 255
        WHEN 5 THEN item % (40 + block % 64) = 11                -- arrays with offsets above 255
        ELSE block % 16 = 0 AND item IN (1, 256, 291) END
    RETURNING block) TABLE gone;
CALL await_death();
SELECT block / 64 AS leaf, count(*) > 0 AS has_dead FROM deleted GROUP BY 1 ORDER BY 1;
SELECT access_method, store, lookup_path, index_tids, matched = (SELECT count(*) FROM deleted) AS found_all,
    java_calls > 0 AS called_java
FROM jtid.compare('narrow', '{builtin,radix,radix_shared}', 1);
DROP VIEW positions;
DROP TABLE narrow;

-- A very sparse table gives the tree another level, with live blocks before, between and after.
CREATE TEMP TABLE sparse (id int PRIMARY KEY, pad char(500)) WITH (fillfactor = 10);
INSERT INTO sparse SELECT i, '' FROM generate_series(0, 4399) i;
SELECT max(ctid) FROM sparse;
DELETE FROM sparse WHERE id = 4100;
SELECT store, lookup_path, dead_tids, matched, java_calls FROM jtid.compare('sparse', runs => 1);
DELETE FROM sparse WHERE id IN (70, 127, 2000);
SELECT store, lookup_path, dead_tids, matched, java_calls FROM jtid.compare('sparse', runs => 1);
