package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import jtid.regress.fixture.Point;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many workers a vacuum takes, and for what. */
class WorkersTest {
  /** The table has two indexes, of which the leader takes one. */
  @ParameterizedTest(name = "{0}; VACUUM ({1})")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max_parallel_maintenance_workers = 3 | VERBOSE    | 3 | 1
          max_parallel_maintenance_workers = 1 | PARALLEL 4 | 1 | 1
          max_parallel_maintenance_workers = 4 | PARALLEL 2 | 2 | 1
          max_parallel_maintenance_workers = 0 | PARALLEL 2 | 0 | 0
          max_parallel_workers = 0             | PARALLEL 2 | 0 | 0
          min_parallel_index_scan_size = '1GB' | PARALLEL 2 | 2 | 0
          min_parallel_table_scan_size = '1GB' | PARALLEL 2 | 0 | 1
          min_parallel_table_scan_size = 100   | PARALLEL 2 | 1 | 1
          """)
  void staysWithinTheSettings(String setting, String options, int forHeap, int forIndexes) {
    Map<Point, Integer> phases =
        Map.of(Point.SCAN_PAGE, forHeap, Point.INDEX_BEGIN, forIndexes, Point.VACUUM_PAGE, forHeap);
    phases.forEach(
        (point, workers) -> {
          try (Twins twins = new Twins(Fixture.ORDINARY)) {
            twins.allowWorkers().run("SET " + setting);
            vacuumOnceAllAreAtWork(twins, options, point, workers);
            Map<String, String> report = twins.report("t", "radix");
            assertEquals(
                List.of("" + Math.max(forHeap, forIndexes), "" + forIndexes),
                List.of(report.get("workers"), report.get("index_workers")));
            twins.assertAlike("t");
          }
        });
  }

  @Test
  void parallelIsOnlyAnUpperBound() {
    Fixture small =
        Fixture.of(
            "CREATE TABLE t (id int PRIMARY KEY, c int) PARTITION BY HASH (id)",
            "CREATE TABLE even PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
            "CREATE TABLE odd PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
            "CREATE INDEX ON t (c)",
            "INSERT INTO t SELECT i, i FROM generate_series(1, 900) i",
            "DELETE FROM t WHERE id % 3 = 0");
    try (Twin twin = new Twin(small)) {
      Session session = twin.session().run("VACUUM (JTID, PARALLEL 2) t");
      assertEquals(
          List.of("radix 0", "radix 0"),
          session.column("SELECT store || ' ' || workers FROM jtid.last_vacuum"));
    }
  }

  /** Each process stops at its first piece of work, so a worker that does none is never seen. */
  private static void vacuumOnceAllAreAtWork(
      Twins twins, String options, Point point, int workers) {
    twins.stock().run("VACUUM (" + options + ") t", "SELECT pg_stat_force_next_flush()");
    try (Session keeper = twins.connectToJtid()) {
      keeper.run("SELECT pg_advisory_lock(1), pg_advisory_lock(2)");
      Session session =
          twins.jtid().run(point.set("leader", 1, "wait"), point.set("worker", 1, "wait"));
      var vacuum = session.runAsync("VACUUM (JTID, " + options + ") t");
      keeper.await("SELECT count(*) = ? FROM pg_locks WHERE NOT granted", workers + 1);
      keeper.run("SELECT pg_advisory_unlock_all()");
      vacuum.join();
      session.run("SELECT pg_stat_force_next_flush()");
    }
  }

  /** BRIN's cleanup evaluates the expression, which would fail in parallel mode. */
  @Test
  void anIndexExpressionMayBeUnsafeForParallelWork() {
    Fixture unsafe =
        Fixture.of(
            """
            CREATE FUNCTION f(n int) RETURNS int IMMUTABLE LANGUAGE plpgsql AS
              $$BEGIN PERFORM set_config('extra_float_digits', '1', true); RETURN n; END$$
            """,
            "CREATE TABLE t (id int)",
            "CREATE INDEX ON t USING brin (f(id)) WITH (pages_per_range = 4)",
            "INSERT INTO t SELECT generate_series(1, 10000)",
            "DELETE FROM t WHERE id % 3 = 0");
    try (Twins twins = new Twins(unsafe)) {
      twins.allowWorkers().vacuum("radix", "", "t");
      assertEquals("2", twins.report("t", "radix").get("workers"));
      twins.assertAlike("t");
    }
  }
}
