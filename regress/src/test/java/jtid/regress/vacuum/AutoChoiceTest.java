package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import jtid.regress.harness.Command;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the store "auto" chooses, and the reason that it gives. */
class AutoChoiceTest {
  private static final String HAS_JVM = "SELECT java_version IS NOT NULL FROM jtid.jvm()";

  /** 2,400 pages, with one index in the heap's order and one in none. */
  private static final Fixture LOADED =
      Fixture.of(
          "CREATE UNLOGGED TABLE t AS SELECT i AS id, repeat('x', 60) pad FROM generate_series(1, 194400) i",
          "CREATE INDEX ordered ON t (id)",
          "CREATE INDEX scattered ON t (hashint4(id))",
          "SET default_statistics_target = 5; ANALYZE t");

  private static final Fixture CHURNED = LOADED.then("DELETE FROM t WHERE id % 7 = 0");

  @Test
  void aTinyTableGoesToStockWithoutAJvm() {
    try (Twins twins = new Twins(Fixture.ORDINARY)) {
      Map<String, String> report = twins.vacuum("auto", "VERBOSE", "t").report("t", "stock");
      assertEquals("only 131 pages to scan", report.get("fallback_reason"));
      assertEquals(
          131, twins.verbose("leaves \"public.t\" to the stock vacuum: only (\\d+) pages"));
      assertEquals("f", twins.jtid().text(HAS_JVM));
      twins.assertAlike("t");
    }
  }

  /** A large index is feigned by its count in pg_class, which is all that the choice goes by. */
  @ParameterizedTest(name = "{0} has {1} entries; {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          scattered | 2e5 | SELECT                                        | builtin | a new JVM costs
          scattered | 6e7 | SELECT                                        | radix   | a new JVM costs
          scattered | Infinity | SELECT                                   | builtin | save [0-9]+ ms
          ordered   | 1e7 | SELECT                                        | builtin | a new JVM costs
          ordered   | 1e7 | SELECT count(*) FROM jtid.stores()            | radix   | the running JVM costs
          scattered | 6e7 | ALTER TABLE t SET (vacuum_index_cleanup = off) | builtin | no index entries
          """)
  void weighsTheLookupsAgainstTheJvm(
      String index, String entries, String setup, String store, String reason) {
    try (Twin twin = new Twin(CHURNED)) {
      Session session = twin.session();
      session.rows("UPDATE pg_class SET reltuples = ? WHERE relname = ?", entries, index);
      assertChoice(session.run(setup), store, reason);
      assertEquals(store.equals("radix"), session.is(HAS_JVM));
    }
  }

  /** So many entries repay a JVM if their lookups are scattered, and just fail to if in order. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          btree (id)                   | builtin
          btree (hashint4(id))         | radix
          btree ((id % 20))            | builtin
          hash (id)                    | radix
          gist (int4range(id, id + 1)) | radix
          spgist (point(id % 997, id)) | radix
          gin ((ARRAY[id % 997]))      | radix
          """)
  void takesLookupsAsScatteredUnlessABtreeFollowsTheHeap(String index, String store) {
    try (Twin twin = new Twin(CHURNED)) {
      Session session = twin.session();
      session.run(
          "DROP INDEX ordered, scattered",
          "CREATE INDEX i ON t USING " + index,
          "SET default_statistics_target = 5; ANALYZE t",
          "UPDATE pg_class SET reltuples = 2.3e7 WHERE relname = 'i'");
      assertChoice(session, store, "a new JVM costs");
    }
  }

  @Test
  void needsNoJvmWhereTheBlockFilterAnswersMostLookups() {
    try (Twin twin = new Twin(LOADED.then("DELETE FROM t WHERE id % 7 = 0 AND id < 19440"))) {
      Session session =
          twin.session().run("UPDATE pg_class SET reltuples = 4e7 WHERE relname = 'scattered'");
      assertChoice(session, "builtin", "a new JVM costs");
    }
  }

  @Test
  void needsNoJvmWhereNothingIsDead() {
    try (Twin twin = new Twin(LOADED)) {
      Session session =
          twin.session().run("UPDATE pg_class SET reltuples = 6e7 WHERE relname = 'scattered'");
      assertChoice(session, "builtin", "no index entries");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARALLEL 0", "PARALLEL 2"})
  void changesToRadixWhenBuiltinIsFull(String option) {
    try (Twins twins = new Twins(CHURNED)) {
      twins.jtid().run("SET maintenance_work_mem = 64");
      twins.vacuum("auto", "VERBOSE, FREEZE, PROCESS_TOAST off, " + option, "t");
      String verbose = twins.jtid().takeNotices().toString();
      assertTrue(verbose.contains("radix for \"public.t\": builtin is full"), verbose);
      assertEquals("1", twins.report("t", "radix").get("index_passes"));
      twins.run("RESET ALL").assertAlike("t");
    }
  }

  /** The dead items of the last job alone tip the scale. */
  @Test
  void changesToRadixAfterTheScanToo() {
    try (Twins twins = new Twins(LOADED.then("DELETE FROM t WHERE id % 7 = 0 AND id > 180000"))) {
      twins.run("UPDATE pg_class SET reltuples = 1e9 WHERE relname = 'scattered'");
      twins.vacuum("auto", "PARALLEL 0, PROCESS_TOAST off", "t").report("t", "radix");
      twins.assertAlike("t");
    }
  }

  @Test
  void readsNoPageForItsChoiceAndNeedsNoCumulativeStatistics() {
    long[] pages = new long[2];
    List<String> stores = List.of("auto", "radix");
    for (int i = 0; i < pages.length; i++) {
      try (Twin twin = new Twin(CHURNED)) {
        Session session = twin.session();
        session.run(
            "UPDATE pg_class SET reltuples = 6e7 WHERE relname = 'scattered'",
            "SELECT pg_stat_reset()",
            "VACUUM (JTID " + stores.get(i) + ", PARALLEL 0, PROCESS_TOAST off) t",
            "SELECT pg_stat_force_next_flush()");
        assertEquals("radix", session.text("SELECT store FROM jtid.last_vacuum"));
        pages[i] = session.number("SELECT idx_blks_read + idx_blks_hit FROM pg_statio_user_tables");
      }
    }
    assertEquals(pages[1], pages[0]);
  }

  @ParameterizedTest
  @CsvSource({"builtin, 2", "auto, 0"})
  void launchesNoHeapWorkerForASmallTable(String store, int workers) {
    try (Twin twin = new Twin(LOADED)) {
      Session session = twin.session();
      session.run("VACUUM (JTID " + store + ", INDEX_CLEANUP off, PROCESS_TOAST off) t");
      assertEquals(workers, session.number("SELECT workers FROM jtid.last_vacuum"));
    }
  }

  @ParameterizedTest
  @CsvSource({"LOGGED, VERBOSE, true", "LOGGED, PARALLEL 3, false", "UNLOGGED, VERBOSE, false"})
  void usesNoMoreHeapProcessesThanCpusOnALoggedTableUnlessAsked(
      String persistence, String option, boolean limited) {
    try (Twin twin = new Twin(LOADED.then("ALTER TABLE t SET " + persistence))) {
      Session session = twin.session();
      session.run(
          "SET max_parallel_maintenance_workers = 3",
          "SET min_parallel_table_scan_size = 0",
          "VACUUM (JTID auto, INDEX_CLEANUP off, PROCESS_TOAST off, " + option + ") t");
      long workers = session.number("SELECT workers FROM jtid.last_vacuum");
      long cpus = Long.parseLong(Command.of("nproc").succeed().strip());
      assertEquals(limited ? Math.min(3, cpus - 1) : 3, workers);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "on", "YES"})
  void theSettingTakesItTooWhateverTheMinimumSize(String value) {
    try (Twin twin = new Twin(CHURNED)) {
      Session session =
          twin.session().run("SET jtid.vacuum = '" + value + "'", "VACUUM (PROCESS_TOAST off) t");
      assertEquals("builtin", session.text("SELECT store FROM jtid.last_vacuum"));
    }
  }

  private static void assertChoice(Session session, String store, String reason) {
    session.run("VACUUM (JTID auto, VERBOSE, PROCESS_TOAST off) t");
    String verbose = session.takeNotices().toString();
    assertTrue(
        verbose.matches("(?s).*chooses the store " + store + "[^\n]*" + reason + ".*"), verbose);
    assertEquals(store, session.text("SELECT store FROM jtid.last_vacuum"));
  }
}
