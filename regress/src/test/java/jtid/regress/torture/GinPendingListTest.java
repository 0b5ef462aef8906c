package jtid.regress.torture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Point;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that arrive and die between two index passes have their entries in GIN's pending list. */
class GinPendingListTest {
  @RegisterExtension static final ServerFixture fixture = ServerFixture.withFaults();

  @ParameterizedTest(name = "{0}; the index is valid: {1}; {2} workers")
  @CsvSource({"builtin, true, 0", "builtin, false, 0", "radix, true, 1"})
  void aLaterPassDeletesThemToo(String store, boolean valid, int workers) {
    String setValid = "UPDATE pg_index SET indisvalid = %b WHERE indexrelid = 't_gin'::regclass";
    Session session =
        fixture.connect(
            "CREATE UNLOGGED TABLE t (id int, key int)",
            "INSERT INTO t SELECT i, 0 FROM generate_series(1, 600000) i",
            "CREATE INDEX t_gin ON t USING gin ((ARRAY[key])) WHERE id % 100 = 0 OR id > 599000",
            "CREATE INDEX ON t (id) WHERE id % 100 = 1",
            "DELETE FROM t WHERE hashint4(id) % 3 = 0 AND id <= 599000",
            setValid.formatted(valid),
            "SET maintenance_work_mem = 64; SET temp_file_limit = 0",
            Point.INDEXES_DONE.set("leader", 1, "wait"));
    HeldVacuum vacuum =
        new HeldVacuum(
            fixture, session, "VACUUM (JTID %s, PARALLEL %d) t".formatted(store, workers));
    vacuum.await(HeldVacuum.LEADER);
    Session other = fixture.connect("BEGIN; UPDATE t SET key = 7 WHERE id > 599990; ROLLBACK");
    vacuum.release();
    vacuum.succeeds();
    assertTrue(session.is("SELECT index_passes > 1 FROM jtid.last_vacuum"));
    assertEquals(0, other.number("SELECT count_items('t', 'dead')"), "the new items were freed");

    other.run(setValid.formatted(true), "SET enable_seqscan = off");
    String plan =
        other
            .column("EXPLAIN ANALYZE SELECT FROM t WHERE ARRAY[key] @> '{7}' AND id > 599000")
            .toString();
    assertTrue(plan.matches(".*Bitmap Index Scan on t_gin [^,]* rows=0(\\.00)? loops.*"), plan);
    other.run("DROP TABLE t");
  }
}
