# One process is held in the index's first range, and the others finish the rest. Splits then move
# dead entries to recycled pages in higher ranges, where stock's loop would not follow them.

setup { CALL new_ledger(100); }
setup
{
    CREATE TABLE t AS SELECT 2 * i AS id FROM generate_series(1, 20000) i;
    CREATE INDEX t_id ON t (id) WITH (fillfactor = 100);
    DELETE FROM t WHERE id > 24000;
}
# Deleted pages can be used again once a later transaction has ended and a vacuum has noted them.
setup { VACUUM (JTID off) t; }
setup { SELECT FROM pg_current_xact_id(); }
setup { VACUUM (JTID off) t; }
setup { DELETE FROM t WHERE id % 6 = 0; }

session keeper
step hold { SELECT FROM pg_advisory_lock(1) leader, pg_advisory_lock(2) worker; }
step others_done { CALL await_only_one_range_left(); }
step split { INSERT INTO t SELECT generate_series(1, 3999, 2); }
step moved
{
    SELECT count(*) > 100 AS dead_entries_moved
    FROM bt_multi_page_stats('t_id', 33, 18) page, bt_page_items('t_id', blkno), items('t')
    WHERE type = 'l' AND item = htid AND state = 'dead';
}
step release { SELECT FROM pg_advisory_unlock_all(); }

session vacuum
setup
{
    SET jtid.parallel_btree = on;
    SET jtid_fault.leader = 'btree-block 1 wait';
    SET jtid_fault.worker = 'btree-block 1 wait';
}
step vacuum { VACUUM (JTID, TRUNCATE off) t; }
step outcome
{
    SELECT dead_tids, index_workers = current_setting('max_parallel_maintenance_workers')::int AS shared,
        (SELECT count(*) FROM t) AS rows, (SELECT count(*) FROM btree_entries('t_id')) AS entries,
        (SELECT relpages = pg_relation_size(oid) / 8192 FROM pg_class WHERE relname = 't_id') AS all_counted
    FROM jtid.last_vacuum;
}

permutation hold vacuum others_done split moved release outcome
