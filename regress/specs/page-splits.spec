# While the index pass is held half way, splits move dead entries that it has yet to see into
# recycled pages that it has already passed. It must go back for them.

setup { CALL new_ledger(100); }
setup
{
    DROP TABLE IF EXISTS t;
    CREATE TABLE t AS SELECT 2 * i AS id FROM generate_series(1, 20000) i;
    CREATE INDEX t_id ON t (id) WITH (fillfactor = 100, deduplicate_items = off);
    DELETE FROM t WHERE id <= 16000;
}
# Deleted pages can be used again once a later transaction has ended and a vacuum has noted them.
setup { VACUUM (JTID off) t; }
setup { SELECT FROM pg_current_xact_id(); }
setup { VACUUM (JTID off) t; }
setup { DELETE FROM t WHERE id % 6 = 0; }

session keeper
step hold { SELECT FROM pg_advisory_lock(1); }
step split { INSERT INTO t SELECT generate_series(30001, 39999, 2); }
# One leaf's entries end up along a chain of recycled pages.
step split_often { INSERT INTO t SELECT 38100 + i % 600 FROM generate_series(1, 5000) i; }
step moved
{
    SELECT count(*) > 50 AS dead_entries_behind_the_pass
    FROM bt_multi_page_stats('t_id', 1, 20) page, bt_page_items('t_id', blkno), items('t')
    WHERE type = 'l' AND item = htid AND state = 'dead';
}
step release { SELECT FROM pg_advisory_unlock(1); }

session vacuum
setup { SET jtid_fault.leader = 'index-tid 1000 wait'; }
step servers_loop { SET jtid.parallel_btree = off; }
step serial_pass { SET jtid.parallel_btree = auto; }
step vacuum { VACUUM (JTID, PARALLEL 0) t; }
step outcome
{
    SELECT store, dead_tids, (SELECT count(*) FROM t) AS rows,
        (SELECT count(*) FROM btree_entries('t_id')) AS entries
    FROM jtid.last_vacuum;
}

permutation servers_loop hold vacuum split moved release outcome
permutation serial_pass hold vacuum split moved release outcome
permutation serial_pass hold vacuum split_often moved release outcome
