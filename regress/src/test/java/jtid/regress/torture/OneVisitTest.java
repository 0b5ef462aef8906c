package jtid.regress.torture;

import static jtid.regress.fixture.HeldVacuum.LEADER;
import static jtid.regress.fixture.HeldVacuum.WORKER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Interruption;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.Point;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The rules of a vacuum that puts pages off, and what may happen between their scan and their
 * visit. The fixture checks each table against its indexes, maps and relfrozenxid afterwards.
 */
class OneVisitTest {
  @RegisterExtension
  static final ServerFixture fixture =
      ServerFixture.withFaults("jtid.heap_visits=one", "wal_level=logical");

  private static final String VACUUM = "VACUUM (JTID builtin, VERBOSE, PARALLEL 0) t";
  private static final String ENTRIES = "SELECT count(*) FROM btree_entries('t_pkey')";
  private static final String DEAD_ITEMS = "SELECT count_items('t', 'dead')";
  private static final int PAGES = 20;

  private Session session;

  /** 101 rows on each page, and so much room that no reader prunes it. A tenth are deleted. */
  @BeforeEach
  void createTable() {
    session =
        fixture.connect(
            "CREATE EXTENSION IF NOT EXISTS pg_buffercache",
            "CREATE EXTENSION IF NOT EXISTS pg_surgery",
            "CREATE EXTENSION IF NOT EXISTS pg_walinspect",
            "CREATE TABLE t (id int PRIMARY KEY, n int) WITH (fillfactor = 45)",
            "INSERT INTO t SELECT generate_series(1, 2000), 0",
            "ALTER TABLE t SET (fillfactor = 100)",
            "DELETE FROM t WHERE id % 10 = 0");
    assertEquals(PAGES, session.number("SELECT count(*) FROM blocks('t')"));
  }

  @Test
  void theScanChangesNoByteAndACheckpointThenCostsNoSecondImage() {
    String bytes = "SELECT md5(string_agg(get_raw_page('t', b), '')) FROM blocks('t') b";
    String before = session.run("CHECKPOINT").text(bytes);
    String start = session.text("SELECT pg_current_wal_insert_lsn()");
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, VACUUM);
    assertEquals(before, fixture.connect("CHECKPOINT").text(bytes));
    finish(vacuum);
    assertEquals(List.of(PAGES, PAGES), visits(session));

    // Each image is that of the first hint bit. A buffer that was dirty already would have none.
    String images =
        """
        SELECT record_type || ' ' || count(*) FROM pg_get_wal_block_info(?, ?)
        WHERE relfilenode = pg_relation_filenode('t') AND relforknumber = 0 AND block_fpi_length > 0
        GROUP BY record_type
        """;
    assertEquals(List.of("FPI_FOR_HINT " + PAGES), session.column(images, start, flushWal()));
  }

  @Test
  void aLiveRowWhoseChainEndsInADeadTupleKeepsItsEntry() {
    session.run("UPDATE t SET n = 1 WHERE id % 10 = 1");
    session.run("BEGIN; UPDATE t SET n = 2 WHERE id % 10 < 3; ROLLBACK", VACUUM);
    assertEquals(1800, session.number(ENTRIES));
  }

  /** The first transaction is the older, so its deletion ends a chain of a recently dead tuple. */
  @Test
  void aChainIsDeadIfItsLastTupleIs() {
    Session older = fixture.connect("BEGIN; SELECT pg_current_xact_id()");
    fixture.connect("BEGIN; SELECT pg_current_xact_id(); PREPARE TRANSACTION 'cutoff'");
    session.run("UPDATE t SET n = 1 WHERE id % 10 = 1");
    older.run("DELETE FROM t WHERE id % 10 = 1; COMMIT");
    session.run(VACUUM, "ROLLBACK PREPARED 'cutoff'");
    assertTrue(session.takeNotices().toString().contains(", 0 are dead but not yet removable"));
    assertEquals(1600, session.number(ENTRIES));
    assertEquals(0, session.number(DEAD_ITEMS));
  }

  /** A worker's own horizon passes the second deletion, which the leader's may never do. */
  @Test
  void onlyTheVacuumsCutoffDecidesWhatIsCollected() {
    Session reader = fixture.connect("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    session.run("DELETE FROM t WHERE id % 10 = 1", Point.SCAN_PAGE.set("worker", 1, "wait"));
    HeldVacuum vacuum = heldAt(Point.SCAN_PAGE, "VACUUM (JTID builtin, PARALLEL 1) t");
    int worker = vacuum.await(WORKER);
    reader.run("COMMIT");
    vacuum.release(WORKER);
    reader.await("SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = ?", worker);
    finish(vacuum);
    assertEquals(200, session.number("SELECT dead_tids FROM jtid.last_vacuum"));
    assertEquals(1800, session.number(ENTRIES));
  }

  @Test
  void rootsThatDieAfterTheScanKeepTheirItemsAndEntries() {
    String insert = "UPDATE t SET id = -id WHERE id % 10 = ";
    fixture.connect("BEGIN; " + insert + "1; PREPARE TRANSACTION 'late'");
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, VACUUM);
    fixture.connect("ROLLBACK PREPARED 'late'", "BEGIN; " + insert + "2; ROLLBACK");
    finish(vacuum);
    assertEquals(400, session.number(DEAD_ITEMS));
    assertEquals(2200, session.number(ENTRIES));
  }

  @Test
  void rowsThatMoveAfterTheScanAreCountedOnce() {
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, VACUUM);
    fixture.connect("UPDATE t SET id = -id", "UPDATE t SET id = -id");
    finish(vacuum);
    assertEquals(1800, session.number("SELECT reltuples FROM pg_class WHERE relname = 't'"));
  }

  @Test
  void aLockersMultixactSavesNoDeadRowAndDoomsNoLiveOne() {
    Session locker = fixture.connect("BEGIN; SELECT FROM t WHERE id % 10 < 4 FOR KEY SHARE");
    session.run(
        "UPDATE t SET n = 1 WHERE id % 10 = 1",
        "BEGIN; UPDATE t SET n = 1 WHERE id % 10 = 2; ROLLBACK",
        "SELECT FROM t WHERE id % 10 = 3 FOR SHARE");
    locker.run("COMMIT");
    session.run("DELETE FROM t WHERE id % 20 = 1", "VACUUM (JTID builtin, FREEZE) t");
    assertEquals(1700, session.number(ENTRIES));
    assertEquals(
        0, session.number("SELECT mxid_age(relminmxid) FROM pg_class WHERE relname = 't'"));
  }

  /**
   * The insertion waits between its two indexes, and so meets a conflict that it didn't foresee.
   */
  @Test
  void aSpeculativeInsertionIsCollectedOnlyOnceItIsUndone() {
    session.run(
        "CREATE FUNCTION gate(int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 0 FROM pg_advisory_xact_lock_shared($1)'",
        "CREATE TABLE s (id int, n int)",
        "CREATE INDEX early ON s (id)",
        "CREATE INDEX gated ON s (gate(n))",
        "ALTER TABLE s ADD PRIMARY KEY (id)",
        "INSERT INTO s VALUES (1, 0); DELETE FROM s",
        "SELECT pg_advisory_lock(7)");
    Session loser = fixture.connect();
    var insertion = loser.runAsync("INSERT INTO s VALUES (2, 7) ON CONFLICT (id) DO NOTHING");
    session.awaitEvent(loser, "advisory");
    String vacuum = "VACUUM (JTID builtin, VERBOSE, INDEX_CLEANUP on, TRUNCATE off) s";
    String entries = "SELECT string_agg(ctid::text, '') FROM bt_page_items('early', 1)";
    assertEquals(List.of(1, 1), visits(session.run(vacuum)));
    assertEquals("(0,2)", session.text(entries));
    session.run("INSERT INTO s VALUES (2, 0)", "SELECT pg_advisory_unlock(7)");
    insertion.join();
    assertEquals(List.of(1, 1), visits(session.run(vacuum)));
    assertEquals("(0,1)", session.text(entries));
  }

  @ParameterizedTest(name = "its page is pinned: {0}")
  @ValueSource(booleans = {false, true})
  void aCollectedRowThatComesBackToLifeIsAnError(boolean pinned) {
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, VACUUM);
    Session other = fixture.connect("SELECT heap_force_freeze('t', ARRAY['(0,10)'::tid])");
    if (pinned) {
      pinFirstPage(other);
    }
    vacuum.release();
    String error = vacuum.failure().getMessage();
    assertTrue(error.contains("(0,10) of \"t\", which is not dead"), error);
    assertTrue(error.contains("reindex"), error);
    other.run("ROLLBACK", "REINDEX TABLE t");
  }

  @Test
  void aPinnedPageKeepsItsDeadTuplesAndHoldsRelfrozenxidBack() {
    session.run("VACUUM (JTID off, INDEX_CLEANUP off) t", "DELETE FROM t WHERE id % 10 = 1");
    Session locker = fixture.connect("BEGIN; SELECT FROM t WHERE id = 5 FOR SHARE");
    session.run("SELECT FROM t WHERE id = 5 FOR SHARE");
    locker.run("COMMIT");
    session.run("SET vacuum_freeze_min_age = 0", "SET vacuum_multixact_freeze_min_age = 0");
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, VACUUM);
    Session cursor = pinFirstPage(fixture.connect());
    finish(vacuum);
    String report = session.takeNotices().toString();
    assertTrue(report.contains("tuples missed: 11 dead from 1 pages"), report);
    assertEquals(1600, session.number(ENTRIES));
    assertEquals(1611, session.number("SELECT count_items('t', 'normal')"));
    assertEquals(0, session.number(DEAD_ITEMS));
    assertEquals(
        1, session.number("SELECT mxid_age(relminmxid) FROM pg_class WHERE relname = 't'"));
    assertEquals("3", cursor.text("FETCH c"));
    cursor.run("COMMIT");
    Ledger.checkSound(session, "t");
    assertEquals(1600, session.run(VACUUM).number("SELECT count_items('t', 'normal')"));
  }

  @Test
  void anAggressiveVacuumWaitsForAPinnedPage() {
    HeldVacuum vacuum = heldAt(Point.INDEXES_DONE, "VACUUM (JTID builtin, FREEZE) t");
    Session cursor = pinFirstPage(fixture.connect());
    vacuum.release();
    fixture.connect().awaitEvent(session, "BufferPin");
    cursor.run("COMMIT");
    vacuum.succeeds();
    assertEquals(PAGES, session.number("SELECT all_frozen FROM pg_visibility_map_summary('t')"));
  }

  /** Its standbys' logical slots need the dead rows of such a table too. */
  @Test
  void theHorizonComesBeforeTheIndexesAndMarksAUserCatalog() {
    session.run("ALTER TABLE t SET (user_catalog_table = true)");
    String xid = session.text("DELETE FROM t WHERE id = 1001 RETURNING xmax");
    String start = session.text("SELECT pg_current_wal_insert_lsn()");
    String first =
        session
            .run(VACUUM)
            .text(
                "SELECT description FROM pg_get_wal_records_info(?, ?) WHERE resource_manager = 'Btree' LIMIT 1",
                start,
                flushWal());
    assertTrue(first.contains("snapshotConflictHorizon: 0:" + xid + ", isCatalogRel: T"), first);
  }

  /** The vacuum stops before its visits, so no prune record can have done this. */
  @Test
  void aStandbysLogicalSlotThatNeedsTheRowsIsInvalidated() {
    session.run("ALTER TABLE t SET (user_catalog_table = true)");
    try (LocalServer standby = fixture.server().startStandby();
        Session replica = standby.connect()) {
      var slot = replica.runAsync("SELECT pg_create_logical_replication_slot('s', 'pgoutput')");
      while (!slot.isDone()) {
        session.run("SELECT pg_log_standby_snapshot(), pg_sleep(0.05)");
      }
      slot.join();
      String reason = "SELECT coalesce(invalidation_reason, 'none') FROM pg_replication_slots";
      session.run("DELETE FROM t WHERE id = 1001", Point.INDEXES_DONE.set("leader", 1, "error"));
      fixture.server().awaitReplayOn(standby);
      assertEquals("none", replica.text(reason));
      session.fails("P0001", VACUUM);
      fixture.server().awaitReplayOn(standby);
      assertEquals("rows_removed", replica.text(reason));
    }
  }

  /** Jobs that workers have scanned wait uncollected while a full store is emptied. */
  @Test
  void eachIndexPassHasItsHorizon() {
    session.run(
        "CREATE TABLE u (id int PRIMARY KEY, pad char(150) STORAGE plain) WITH (fillfactor = 10)",
        "INSERT INTO u SELECT generate_series(1, 12000), ''",
        "DELETE FROM u WHERE id < 12000");
    String newest = session.text("DELETE FROM u RETURNING xmax");
    String start = session.text("SELECT pg_current_wal_insert_lsn()");
    session.run("SET maintenance_work_mem = 64", "VACUUM (JTID builtin, PARALLEL 2) u");
    List<String> horizons =
        session.column(
            "SELECT substring(description, 'Horizon: 0:(\\d+)') FROM pg_get_wal_records_info(?, ?) WHERE record_type = 'REUSE_PAGE'",
            start,
            flushWal());
    assertTrue(session.is("SELECT index_passes > 1 AND workers > 0 FROM jtid.last_vacuum"));
    assertEquals(session.number("SELECT index_passes FROM jtid.last_vacuum"), horizons.size());
    assertEquals(newest, horizons.getLast());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CLUSTER t USING t_pkey",
        "REINDEX TABLE t",
        "CREATE UNIQUE INDEX CONCURRENTLY ON t (id, n)",
        "INSERT INTO t SELECT generate_series(1, 2000), 1 ON CONFLICT DO NOTHING"
      })
  void theServerCopesWithDeadTuplesThatHaveNoEntries(String statement) {
    session.run(Point.INDEXES_DONE.set("leader", 1, "error")).fails("P0001", VACUUM);
    assertEquals(2000, session.number("SELECT count_items('t', 'normal')"));
    assertEquals(1800, session.number(ENTRIES));
    Ledger.checkSound(session.run(statement), "t");
    assertEquals(session.run(VACUUM).number("SELECT count(*) FROM t"), session.number(ENTRIES));
  }

  @Test
  void afterACancelAutoTakesTwoVisitsOnce() {
    session.run("SET jtid.heap_visits = auto", "SET vacuum_cost_delay = 0.001");
    HeldVacuum vacuum = heldAt(Point.SCAN_DONE, VACUUM);
    Interruption.CANCEL.interrupt(fixture, vacuum, session.pid(), false);
    assertEquals(0, session.number(DEAD_ITEMS));
    assertEquals(List.of(0, 0), visits(session.run(VACUUM)));
    session.run("DELETE FROM t WHERE id % 10 = 1", VACUUM);
    assertEquals(List.of(PAGES, PAGES), visits(session));
  }

  @ParameterizedTest(name = "{0}; cached: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT                                                | false | 20
          SELECT                                                | true  | 0
          SET vacuum_cost_delay = 0.001                         | true  | 20
          SET jtid.heap_visits = two                            | false | 0
          SET jtid.heap_visits = one; SET jtid.only_store = on  | false | 0
          ALTER TABLE t DROP CONSTRAINT t_pkey                  | false | 0
          ALTER TABLE t SET (vacuum_index_cleanup = off)        | false | 0
          VACUUM (JTID off, INDEX_CLEANUP off) t                | false | 0
          """)
  void autoPutsOffWhatSavesWork(String setup, boolean cached, int pages) {
    session.run("SET jtid.heap_visits = auto", setup);
    if (!cached) {
      session.run(
          "SELECT pg_buffercache_evict(bufferid) FROM pg_buffercache WHERE relfilenode = pg_relation_filenode('t')");
    }
    assertEquals(List.of(pages, pages), visits(session.run(VACUUM)));
  }

  /** The pages that the last VERBOSE vacuum put off, and the second visits that it saved. */
  static List<Integer> visits(Session session) {
    String verbose = session.takeNotices().toString();
    Matcher line = Pattern.compile("(\\d+) pages put off, (\\d+) second visits").matcher(verbose);
    assertTrue(line.find(), verbose);
    return List.of(Integer.parseInt(line.group(1)), Integer.parseInt(line.group(2)));
  }

  private HeldVacuum heldAt(Point point, String statement) {
    HeldVacuum vacuum =
        new HeldVacuum(fixture, session.run(point.set("leader", 1, "wait")), statement);
    vacuum.await(LEADER);
    return vacuum;
  }

  private static void finish(HeldVacuum vacuum) {
    vacuum.release();
    vacuum.succeeds();
  }

  /** A sequential scan would pin the next page too. */
  private static Session pinFirstPage(Session reader) {
    return reader.run(
        "BEGIN; SET LOCAL enable_seqscan = off",
        "DECLARE c CURSOR FOR SELECT id FROM t WHERE ctid IN ('(0,2)', '(0,3)')",
        "FETCH c");
  }

  private String flushWal() {
    return session.text("SELECT pg_logical_emit_message(false, 'test', '', true)");
  }
}
