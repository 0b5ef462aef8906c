package jtid.regress.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds what {@code jtid.plan_vacuum} says against the vacuum that follows. */
class PlanVacuumTest {
  private static final String PLAN = "SELECT * FROM jtid.plan_vacuum('t')";
  private static final String WAL = "SELECT sum(wal_bytes) FROM jtid.plan_vacuum('t', ?::bool)";

  private static LocalServer server;

  @BeforeAll
  static void start() {
    server = LocalServer.create("autovacuum=off", "full_page_writes=on", "shared_buffers=64MB");
    server.start();
    try (Session session = server.connect()) {
      session.run("CREATE EXTENSION jtid");
    }
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  /** Ten rows a page, and two indexes. */
  private static Session withTable(int pages, String... then) {
    return server
        .connect()
        .run(
            "DROP TABLE IF EXISTS t",
            "CREATE TABLE t AS SELECT i AS id, repeat('x', 750) pad FROM generate_series(1, %d) i"
                .formatted(pages * 10),
            "CREATE INDEX ordered ON t (id)",
            "CREATE INDEX scattered ON t (hashint4(id))")
        .run(then);
  }

  private static long verbose(Session session, String options, String pattern) {
    String report = session.run("VACUUM (VERBOSE, " + options + ") t").takeNotices().toString();
    Matcher found = Pattern.compile(pattern).matcher(report);
    assertTrue(found.find(), report);
    return Long.parseLong(found.group(1));
  }

  @ParameterizedTest(name = "{2} with {0} pages; {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          100  | SELECT                                                        | stock
          1100 | SELECT                                                        | builtin
          1100 | UPDATE pg_class SET reltuples = 1e9 WHERE relname = 'ordered' | radix
          """)
  void choosesAsAutoDoes(int pages, String setup, String store) {
    try (Session session = withTable(pages, "DELETE FROM t WHERE id % 5 = 0", setup)) {
      Map<String, String> plan = session.rows(PLAN).getFirst();
      session.run("VACUUM (JTID auto, PROCESS_TOAST off) t");
      assertEquals(store, plan.get("store"));
      assertEquals(store, session.text("SELECT store FROM jtid.last_vacuum"));
    }
  }

  @Test
  void runningJvmCountsOnlyIfTheCallerSaysSo() {
    try (Session session =
        withTable(
            1100,
            "DELETE FROM t WHERE id % 5 = 0",
            "UPDATE pg_class SET reltuples = 1e7 WHERE relname = 'ordered'",
            "SELECT count(*) FROM jtid.stores()")) {
      String store = "SELECT store FROM jtid.plan_vacuum('t', has_jvm => ?::bool) LIMIT 1";
      assertEquals("builtin", session.text(store, "false"));
      assertEquals("radix", session.text(store, "true"));
    }
  }

  @Test
  void catalogIsLeftToStock() {
    try (Session session = server.connect()) {
      assertEquals(
          "stock t system catalog",
          session.text(
              "SELECT concat_ws(' ', store, stock_only, reason) FROM jtid.plan_vacuum('pg_proc') LIMIT 1"));
    }
  }

  @ParameterizedTest(name = "{0} workers, {1}")
  @CsvSource({"0, 256kB, false", "2, 256kB, true", "2, 64kB, true"})
  void countsStocksPassesInTheStoreThatItWouldUse(int workers, String memory, boolean several) {
    try (Session session =
        withTable(
            40,
            "DELETE FROM t WHERE id % 2 = 0",
            "SET maintenance_work_mem = '" + memory + "'",
            "SET min_parallel_index_scan_size = 0",
            "SET max_parallel_maintenance_workers = " + workers)) {
      long planned = Long.parseLong(session.rows(PLAN).getFirst().get("stock_index_passes"));
      assertEquals(verbose(session, "JTID off", "index scans: (\\d+)"), planned);
      assertEquals(several, planned > 1);
    }
  }

  @Test
  void workersGoByThePagesToScan() {
    try (Session session = withTable(400, "SET min_parallel_table_scan_size = 25")) {
      Map<String, String> whole = session.rows(PLAN).getFirst();
      assertEquals("" + Math.min(2, Long.parseLong(whole.get("cpus")) - 1), whole.get("workers"));
      session.run("VACUUM t", "DELETE FROM t WHERE id <= 30");
      List<Map<String, String>> plan = session.rows(PLAN);
      assertEquals(
          List.of("0", "30", "0"),
          List.of("workers", "dead_tids", "stock_index_passes").stream()
              .map(plan.getFirst()::get)
              .toList());
      assertEquals(1, plan.size());
      assertEquals(0, verbose(session, "JTID off", "index scans: (\\d+)"));
    }
  }

  @ParameterizedTest(name = "{0}; freeze: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DELETE FROM t WHERE id % 5 = 0                       | false
          DELETE FROM t WHERE id <= 1000 AND id % 10 <> 0      | false
          CREATE INDEX ON t USING hash (id); CREATE INDEX ON t USING gist (point(id, id)); CREATE INDEX ON t USING spgist (point(id, id)); CREATE INDEX ON t USING brin (id); DELETE FROM t WHERE id % 5 = 0 | false
          SELECT                                               | true
          """)
  void foretellsTheWalAndChangesNoPage(String churn, boolean freeze) {
    try (Session session = withTable(300, "VACUUM t", churn, "CHECKPOINT")) {
      String pages = "SELECT md5(pg_read_binary_file(pg_relation_filepath('t')))";
      String before = session.text(pages);
      long planned = session.number(WAL, String.valueOf(freeze));
      assertEquals(before, session.run("CHECKPOINT").text(pages));
      long written =
          verbose(
              session,
              freeze ? "FREEZE, INDEX_CLEANUP off" : "JTID off",
              "full page images, (\\d+) bytes");
      assertEquals(1, (double) planned / written, 0.25, planned + " against " + written);
    }
  }

  @Test
  void countsThePostingListsThatGetShorter() {
    try (Session session =
        withTable(
            100,
            "CREATE INDEX lists ON t (((id - 1) / 4))",
            "CREATE INDEX hashed ON t USING hash (id)",
            "DELETE FROM t WHERE id <= 100 OR id % 8 = 0")) {
      String indexes =
          "SELECT string_agg(concat_ws(' ', own_btree_pass, shortened_lists), ', ')"
              + " FROM jtid.plan_vacuum('t') WHERE relation::text IN ('lists', 'hashed')";
      assertEquals("t 113, f 0", session.text(indexes));
      assertEquals("f 113, f 0", session.run("SET jtid.parallel_btree = off").text(indexes));
    }
  }

  @Test
  void refusesWhatIsNoSingleTable() {
    try (Session session = withTable(1, "CREATE TABLE p (id int) PARTITION BY RANGE (id)")) {
      session.fails("42809", "SELECT jtid.plan_vacuum('p')");
      session.fails("42809", "SELECT jtid.plan_vacuum('ordered')");
      session.fails("22004", "SELECT jtid.plan_vacuum('t', NULL)");
      session.run("CREATE ROLE stranger", "GRANT USAGE ON SCHEMA jtid TO stranger");
      session.run("GRANT EXECUTE ON FUNCTION jtid.plan_vacuum TO stranger", "SET ROLE stranger");
      session.fails("42501", PLAN);
    }
  }
}
