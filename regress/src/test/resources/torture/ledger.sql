-- The table that every scenario works on, and what the tests ask about it.

SET check_function_bodies = off;

CREATE PROCEDURE open_accounts(first_id int, last_id int) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO ledger
    SELECT id, abs(hashint4(id)) % 100, CASE id % 2 WHEN 0 THEN 50 ELSE -50 END, 'new',
        CASE WHEN id % 200 = 0 THEN repeat('long', 1000) END
    FROM generate_series(first_id, last_id) id;
END $$;

-- One index for each way of asking the store. The balances add up to 0.
CREATE PROCEDURE new_ledger(accounts int) LANGUAGE plpgsql AS $$
BEGIN
    SET LOCAL client_min_messages = warning;
    SET LOCAL max_parallel_maintenance_workers = 0;
    DROP TABLE IF EXISTS ledger;
    CREATE TABLE ledger (id int, branch int, balance int, note char(60), memo text STORAGE external)
        WITH (autovacuum_enabled = off, fillfactor = 90);
    CALL open_accounts(1, accounts);
    CREATE UNIQUE INDEX ledger_id ON ledger (id) INCLUDE (balance);
    CREATE INDEX ledger_branch ON ledger (branch);
    CREATE INDEX ledger_hash ON ledger USING hash ((branch * 2));
    CREATE INDEX ledger_gist ON ledger USING gist (point(id, branch));
    CREATE INDEX ledger_spgist ON ledger USING spgist (point(branch, id));
    CREATE INDEX ledger_gin ON ledger USING gin ((ARRAY[branch]));
END $$;

CREATE FUNCTION blocks(rel regclass) RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT generate_series(0, pg_relation_size(rel) / current_setting('block_size')::int - 1)
$$;

CREATE FUNCTION items(heap regclass) RETURNS TABLE (item tid, state text)
LANGUAGE sql STABLE AS $$
    SELECT ('(' || block || ',' || lp || ')')::tid, ('{unused,normal,redirect,dead}'::text[])[lp_flags + 1]
    FROM blocks(heap) block, heap_page_items(get_raw_page(heap::text, block))
$$;

CREATE FUNCTION count_items(heap regclass, wanted text) RETURNS bigint LANGUAGE sql AS $$
    SELECT count(*) FROM items(heap) WHERE state = wanted
$$;

CREATE FUNCTION btree_entries(index regclass) RETURNS SETOF tid LANGUAGE sql AS $$
    SELECT unnest(coalesce(tids, ARRAY[htid]))
    FROM bt_multi_page_stats(index::text, 1, -1) page, bt_page_items(index::text, blkno)
    WHERE type IN ('l', 'r') AND btpo_level = 0 AND (itemoffset > 1 OR btpo_next = 0)
$$;

-- Entries whose item has been freed. No query shows them until the item is used again.
CREATE FUNCTION dangling_entries(heap regclass) RETURNS TABLE (index regclass, entries bigint)
LANGUAGE sql AS $$
    SELECT * FROM (
        SELECT indexrelid::regclass, (
            SELECT count(*) FROM (
                SELECT btree_entries(indexrelid)
                EXCEPT ALL SELECT item FROM items(heap) WHERE state <> 'unused') e)
        FROM pg_index JOIN pg_class ON oid = indexrelid
        WHERE indrelid = heap AND indisready
            AND pg_relation_size(oid) > current_setting('block_size')::int
            AND relam = (SELECT oid FROM pg_am WHERE amname = 'btree')) i(index, entries)
    WHERE entries > 0
$$;

-- A bitmap scan counts an index's entries without looking at the table.
CREATE FUNCTION ledger_entries() RETURNS TABLE (index text, entries bigint) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    keys text := quote_literal(ARRAY(SELECT generate_series(0, 199))) || '::int[]';
    everywhere text := $b$box '(-1e9,-1e9),(1e9,1e9)'$b$;
    search text;
    plan jsonb;
BEGIN
    FOREACH search IN ARRAY ARRAY[
        'id > -1000000000', 'branch >= 0', 'branch * 2 = ANY (' || keys || ')',
        'point(id, branch) <@ ' || everywhere, 'point(branch, id) <@ ' || everywhere,
        'ARRAY[branch] && ' || keys]
    LOOP
        EXECUTE 'EXPLAIN (ANALYZE, TIMING off, FORMAT json) SELECT note FROM ledger WHERE ' || search
            INTO plan;
        index := plan #>> '{0,Plan,Plans,0,Index Name}';
        entries := (plan #>> '{0,Plan,Plans,0,Actual Rows}')::numeric;
        RETURN NEXT;
    END LOOP;
END $$;

-- The same totals twice. The first trusts the visibility map, and the second reads the table.
CREATE FUNCTION totals_by_index() RETURNS text LANGUAGE sql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
    SELECT count(*) || ' accounts, sum ' || coalesce(sum(balance), 0) FROM ledger WHERE id > -1000000000
$$;

CREATE FUNCTION totals_by_table() RETURNS text LANGUAGE sql STABLE
SET enable_indexscan = off SET enable_bitmapscan = off SET max_parallel_workers_per_gather = 0 AS $$
    SELECT count(*) || ' accounts, sum ' || coalesce(sum(balance), 0) FROM ledger
$$;

CREATE VIEW totals AS SELECT totals_by_index() AS by_index, totals_by_table() AS by_table;

CREATE VIEW outcome AS
SELECT store, dead_tids, index_passes FROM jtid.last_vacuum WHERE relation = 'public.ledger';

-- Inserters that extend a table at once leave spare pages of zeroes, which no vacuum marks.
CREATE VIEW pages AS
SELECT count_items('ledger'::text::regclass, 'dead') AS dead_items,
    count(*) FILTER (WHERE NOT all_visible) AS not_all_visible,
    count(*) FILTER (WHERE NOT all_frozen) AS not_all_frozen
FROM pg_visibility_map('ledger'::text::regclass)
WHERE all_frozen OR (page_header(get_raw_page('ledger', blkno))).lower > 0;

CREATE PROCEDURE await(condition text) LANGUAGE plpgsql AS $$
DECLARE
    met bool;
BEGIN
    LOOP
        EXECUTE 'SELECT ' || condition INTO met;
        EXIT WHEN met;
        COMMIT;
        PERFORM pg_sleep(0.01);
    END LOOP;
END $$;

-- One process of a vacuum waits at a fault point, and all the others wait for it.
CREATE PROCEDURE await_only_one_range_left() LANGUAGE plpgsql AS $$
BEGIN
    CALL await($q$(
        SELECT count(*) = 1 + current_setting('max_parallel_maintenance_workers')::int
        FROM pg_stat_activity WHERE query ~ '^VACUUM' AND wait_event IN ('advisory', 'Extension'))$q$);
END $$;

CREATE PROCEDURE use_transaction_ids(how_many int) LANGUAGE plpgsql AS $$
BEGIN
    FOR i IN 1..how_many LOOP
        PERFORM pg_current_xact_id();
        COMMIT;
    END LOOP;
END $$;
