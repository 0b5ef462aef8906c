\echo Use "ALTER EXTENSION jtid UPDATE" to load this file. \quit

-- CREATE EXTENSION runs this script too, after jtid--0.1.0.sql. Users' views may depend on the
-- objects of 0.1.0, so none of them is dropped.

CREATE FUNCTION vacuum_history_rows()
RETURNS TABLE (
    relation text, store text, fallback_reason text, workers int, dead_tids bigint,
    memory_bytes bigint, spilled_bytes bigint, index_passes int, jvm_start_ms float8,
    heap_scan_ms float8, index_vacuum_ms float8, heap_vacuum_ms float8, finish_ms float8,
    total_ms float8, index_workers int, pages_scanned bigint, tuples_removed bigint,
    wal_bytes bigint, database text, started timestamptz, trigger text)
AS 'MODULE_PATHNAME', 'jtid_vacuum_history_rows' LANGUAGE c;

CREATE VIEW vacuum_history AS SELECT * FROM vacuum_history_rows();

CREATE FUNCTION resume_autovacuum() RETURNS bool
AS 'MODULE_PATHNAME', 'jtid_resume_autovacuum' LANGUAGE c;

REVOKE ALL ON FUNCTION vacuum_history_rows, resume_autovacuum FROM PUBLIC;
GRANT USAGE ON SCHEMA @extschema@ TO pg_read_all_stats;
GRANT EXECUTE ON FUNCTION vacuum_history_rows TO pg_read_all_stats;
GRANT SELECT ON vacuum_history TO pg_read_all_stats;
