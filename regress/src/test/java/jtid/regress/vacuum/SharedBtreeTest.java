package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import jtid.regress.harness.Session;
import jtid.regress.harness.Wait;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A btree that is vacuumed in ranges of blocks comes out as stock leaves it. */
class SharedBtreeTest {
  private static final String IN_RANGES = "(\\d+) btrees vacuumed in ranges";

  /** Unique keys, short and long posting lists, a random order, and wide keys for a tall tree. */
  private static final Fixture LOADED =
      Fixture.of(
          "CREATE TABLE t (id int PRIMARY KEY, c int)",
          "INSERT INTO t SELECT i, 0 FROM generate_series(1, 30000) i",
          "CREATE INDEX ON t ((id / 3))",
          "CREATE INDEX ON t ((id / 5000))",
          "CREATE INDEX ON t (hashint4(id))",
          "CREATE INDEX ON t (lpad(id::text, 300)) WHERE id % 10 = 0");

  /** 70 MB of nearly empty leaves. */
  private static final Fixture ONE_LARGE_INDEX =
      Fixture.of(
          "CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 330000) id",
          "CREATE INDEX by_key ON t (hashint4(id)) WITH (fillfactor = 10)",
          "DELETE FROM t WHERE id % 100 = 0");

  @ParameterizedTest(name = "{0} with {1} workers; deleted: {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          radix           | 2 | hashint4(id) % 3 = 0
          radix           | 2 | id BETWEEN 4000 AND 22000 OR id % 7 = 0
          radix           | 0 | id < 15000
          builtin         | 2 | true
          builtin_batched | 2 | id % 1000 < 600
          """)
  void pagesAndStatisticsAreStocks(String store, int workers, String deleted) {
    try (Twins twins = sharing(LOADED.then("DELETE FROM t WHERE " + deleted))) {
      for (int round = 0; round < 2; round++) {
        twins.vacuum(store, "VERBOSE, INDEX_CLEANUP on, PARALLEL " + workers, "t");
        assertSameIndexStatistics(twins, 5);
        twins.assertAlike("t").run("INSERT INTO t VALUES (0)", "DELETE FROM t WHERE id = 0");
      }
      twins.assertAlikeAndSound("t");
    }
  }

  @Test
  void countsAddUpOverSeveralPasses() {
    Fixture crowded =
        Fixture.of(
            "CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 500000) id",
            "CREATE INDEX ON t (id) WHERE id % 10 = 0",
            "DELETE FROM t WHERE hashint4(id) % 3 = 0 OR id BETWEEN 100000 AND 400000");
    try (Twins twins = sharing(crowded)) {
      twins.jtid().run("SET maintenance_work_mem = 64");
      twins.vacuum("builtin", "VERBOSE, PARALLEL 0", "t");
      assertSameIndexStatistics(twins, 1);
      assertTrue(Integer.parseInt(twins.report("t", "builtin").get("index_passes")) > 1);
      twins.run("RESET ALL").assertAlike("t");
    }
  }

  /** A queue: old keys are deleted and new ones added, so the index lives on recycled pages. */
  @Test
  void theIndexGrowsNoMoreThanStocksOverManyRounds() {
    Random random = new Random(1);
    try (Twins twins = sharing(LOADED)) {
      for (int round = 0, oldest = 1; round < 15; round++) {
        int count = 2000 + random.nextInt(3000);
        twins.run(
            "DELETE FROM t WHERE id < " + (oldest + count),
            "INSERT INTO t SELECT 30000 + generate_series(%d, %d)"
                .formatted(oldest, oldest + count - 1));
        oldest += count;
        assertEquals(5, twins.vacuum("radix", "VERBOSE, PARALLEL 2", "t").verbose(IN_RANGES));
      }
      String size = "SELECT pg_indexes_size('t')";
      assertEquals(twins.stock().number(size), twins.jtid().number(size));
      twins.assertAlikeAndSound("t");
    }
  }

  /** The scan holds TIDs of this leaf, which has no dead entry, and keeps it pinned meanwhile. */
  @Test
  void itWaitsForAScanOnALeafWithNothingToDelete() {
    try (Twins twins = sharing(LOADED.then("DELETE FROM t WHERE id > 20000"));
        Session reader = twins.connectToJtid()) {
      reader.run(
          "BEGIN; SET enable_seqscan = off; SET enable_bitmapscan = off",
          "DECLARE pin CURSOR FOR SELECT id FROM t WHERE id > 500",
          "FETCH pin");
      var vacuum = twins.jtid().runAsync("VACUUM (JTID, PARALLEL 1) t");
      Session watcher = twins.stock();
      Wait.until(
          "the vacuum waits or ends",
          () ->
              vacuum.isDone()
                  || watcher.is("SELECT bool_or(wait_event = 'BufferPin') FROM pg_stat_activity"));
      assertFalse(vacuum.isDone(), "the vacuum passed a pinned leaf");
      reader.run("COMMIT");
      vacuum.join();
    }
  }

  @ParameterizedTest(name = "{0}, cost delay {1}")
  @CsvSource({"off, 0, 0", "auto, 0, 1", "auto, 0.001, 0"})
  void autoSharesOneLargeIndexUnlessSomethingElseIsTheLimit(
      String setting, String delay, int shared) {
    try (Twins twins = new Twins(ONE_LARGE_INDEX)) {
      twins
          .jtid()
          .run(
              "SET jtid.parallel_btree = " + setting,
              "SET vacuum_cost_delay = " + delay,
              "VACUUM (JTID, VERBOSE) t");
      assertEquals(shared, twins.verbose(IN_RANGES));
      assertEquals(shared, twins.verbose("(\\d+) for indexes"));
    }
  }

  @Test
  void autoSharesAnIndexInTheHeapsOrderToo() {
    Fixture ordered =
        ONE_LARGE_INDEX.then("DROP INDEX by_key", "CREATE INDEX ON t (id) WITH (fillfactor = 10)");
    try (Twins twins = new Twins(ordered)) {
      twins.jtid().run("VACUUM (JTID, VERBOSE) t");
      assertEquals(1, twins.verbose(IN_RANGES));
    }
  }

  private static Twins sharing(Fixture fixture) {
    return new Twins(fixture)
        .allowWorkers()
        .run("SET jtid.parallel_btree = on", "SET jtid.vacuum_min_size = '1GB'")
        .run("SET client_min_messages = log");
  }

  private static void assertSameIndexStatistics(Twins twins, int indexes) {
    String verbose = String.join("\n", twins.jtid().takeNotices());
    assertTrue(verbose.contains(indexes + " btrees vacuumed in ranges"), verbose);
    // The server logs this as corruption if it is asked to delete a page twice.
    assertFalse(verbose.contains("found deleted block"), verbose);
    assertEquals(indexLines(String.join("\n", twins.stock().takeNotices())), indexLines(verbose));
  }

  private static List<String> indexLines(String verbose) {
    return verbose.lines().filter(line -> line.startsWith("index \"")).toList();
  }
}
