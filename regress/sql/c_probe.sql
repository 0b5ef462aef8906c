-- Under GIN, C code reads the radix store's bytes; under btree, Java does. compare raises an error
-- if either differs from the built-in store on any TID. Rows of one NULL fill a page to offset 291.
-- java_calls counts the calls that were really made, so it is 0 only if C did the reading.
CREATE TABLE narrow (tags int[]) WITH (autovacuum_enabled = off);
CREATE INDEX ON narrow (tags);
CREATE INDEX ON narrow USING gin (tags);
CREATE VIEW positions AS SELECT ctid AS t, block_of(ctid) AS block, item_of(ctid) AS item FROM narrow;
INSERT INTO narrow SELECT NULL FROM generate_series(1, 291 * 64 * 7);
SELECT max(ctid) FROM narrow;

-- Each leaf of 64 blocks gets another spread of dead tuples. Every fifth block stays clean.
CREATE TEMP TABLE deleted AS WITH gone AS (
    DELETE FROM positions WHERE block % 5 <> 2 AND CASE block / 64
        WHEN 0 THEN hashtid(t) % 3 = 0
        WHEN 1 THEN hashtid(t) % 2 = 0 AND item < 24
        WHEN 2 THEN item BETWEEN block - 127 AND block + 64
        WHEN 3 THEN item BETWEEN block + 10 AND block + 36
        WHEN 4 THEN item <= 255 AND item % (20 + block % 64) = 15
        WHEN 5 THEN item % (40 + block % 64) = 11
        ELSE block % 16 = 0 AND item IN (1, 256, 291) END
    RETURNING block) TABLE gone;
CALL await_death();
SELECT block / 64 AS leaf, count(*) > 0 AS has_dead FROM deleted GROUP BY 1 ORDER BY 1;
SELECT access_method, store, lookup_path, index_tids, matched = (SELECT count(*) FROM deleted) AS found_all,
    java_calls > 0 AS called_java
FROM jtid.compare('narrow', '{builtin,radix,radix_shared}', 1);
DROP VIEW positions;
DROP TABLE narrow;

-- A temporary table's pages are in local buffers, so C answers for its btree too.
CREATE TEMP TABLE sparse (id int PRIMARY KEY, pad char(500)) WITH (fillfactor = 10);
INSERT INTO sparse SELECT i, '' FROM generate_series(0, 4399) i;
SELECT max(ctid) FROM sparse;
DELETE FROM sparse WHERE id = 4100;
SELECT store, lookup_path, dead_tids, matched, java_calls FROM jtid.compare('sparse', runs => 1);
DELETE FROM sparse WHERE id IN (70, 127, 2000);
SELECT store, lookup_path, dead_tids, matched, java_calls FROM jtid.compare('sparse', runs => 1);

-- matches() asks Java and C about every TID, and raises an error if they disagree. The densities
-- reach bitmaps, both widths of list, full leaves, and runs with survivors.
CREATE FUNCTION pg_temp.finds_all(dead bigint) RETURNS bool LANGUAGE plpgsql AS $$
BEGIN
    PERFORM jtid.attach_dead_tuples('radix');
    RETURN dead > 0 AND dead = (SELECT count(*) FROM jtid.matches('radix'));
END $$;
SELECT tuples, bool_and(pg_temp.finds_all(dead_tids)) AS found_all
FROM unnest('{32,65,291}'::int[]) tuples,
    (VALUES (9000, 0.0002, 1), (4200, 0.004, 1), (2500, 0.03, 1), (300, 0.5, 0.9), (1500, 0.96, 1),
        (300, 0.999, 1), (300, 0.999, 0.8), (300, 1, 1)) density (blocks, dead, dirty),
    jtid.prepare_random(blocks, tuples, dead, dirty, shuffle => tuples = 65)
GROUP BY tuples ORDER BY tuples;

-- Each kind of container, and lists, in trees of every depth, up to the last block. The probes
-- include offset 0, offsets past the end, and the blocks on both sides.
CREATE TEMP TABLE shapes (shape, items) AS VALUES
    ('bitmap', ARRAY(SELECT generate_series(2, 64, 2))),
    ('run', ARRAY(SELECT generate_series(230, 255))),
    ('array', ARRAY(SELECT generate_series(15, 255, 20))),
    ('wide run', ARRAY(SELECT generate_series(240, 270))),
    ('wide array', '{1,256,2049,65535}'),
    ('list', '{256}');
SELECT shape, bool_and(pg_temp.finds_all(dead_tids)) AS found_all
FROM shapes, unnest('{64,1000,70000,4000000,200000000}'::bigint[]) spacing,
    LATERAL (SELECT ARRAY(SELECT 4294967294 - n * spacing - next
                          FROM generate_series(0, 20) n, generate_series(0, 2) next) AS blocks) dirty,
    jtid.prepare(
        ARRAY(SELECT tid_at(block, item) FROM unnest(blocks) block, unnest(items) item),
        ARRAY(SELECT DISTINCT tid_at(block + step, least(item + step, 65535))
              FROM unnest(blocks) block, unnest(items || '{1,512,65535}') item, generate_series(-1, 1) step
              UNION SELECT tid_at(block, item - 1) FROM unnest(blocks) block, unnest(items) item))
GROUP BY shape ORDER BY shape;
SELECT jtid.reset();
