package jtid.regress.torture;

import static jtid.regress.fixture.HeldVacuum.LEADER;
import static jtid.regress.fixture.HeldVacuum.WORKER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Interruption;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.Seed;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The btree pass that several processes share, under faults and beside writers. With {@code
 * jtid.parallel_btree = auto}, these small indexes get the serial pass instead.
 */
class SharedBtreeFaultTest {
  @RegisterExtension
  static final ServerFixture fixture =
      ServerFixture.withFaults(
          "jtid.parallel_btree=on",
          "jtid.vacuum_min_size=1GB",
          "wal_consistency_checking=btree",
          "wal_keep_size=1GB");

  private static final String VACUUM = "VACUUM (JTID, PARALLEL 1, INDEX_CLEANUP on) t";
  private static final String LEAVES =
      "SELECT count(*) FROM bt_multi_page_stats('t_id', 1, -1) WHERE type = ?";

  /** Full leaves, so that an insertion splits one. Some lose every entry, and all lose some. */
  private static Session createTable() {
    return fixture.connect(
        "CREATE TABLE t AS SELECT 2 * i AS id FROM generate_series(1, 20000) i",
        "CREATE INDEX t_id ON t (id) WITH (fillfactor = 100)",
        "DELETE FROM t WHERE id BETWEEN 10000 AND 20000 OR id % 6 = 0");
  }

  @ParameterizedTest(name = "{0} the {1} in its range")
  @CsvSource({
    "CANCEL, leader",
    "TERMINATE, leader",
    "KILL, leader",
    "TERMINATE, worker",
    "KILL, worker"
  })
  void anInterruptionInTheRangesDoesNoHarm(Interruption interruption, String victim) {
    Session session =
        createTable()
            .run(
                "SET jtid_fault.leader = 'btree-page 3 wait'",
                "SET jtid_fault.worker = 'btree-page 3 wait'");
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    List<Integer> held = List.of(vacuum.await(LEADER), vacuum.await(WORKER));
    interruption.interrupt(fixture, vacuum, held.get(victim.equals("leader") ? 0 : 1), false);
    checkTheNextVacuumFinishes();
  }

  /**
   * A reader holds the pass at the first leaf while that splits, so there is a right half to
   * follow.
   */
  @ParameterizedTest(name = "{0} at {1}")
  @CsvSource({
    "CANCEL, btree-follow 1",
    "KILL, btree-follow 1",
    "CANCEL, btree-delete 3",
    "TERMINATE, btree-delete 3",
    "IMMEDIATE_SHUTDOWN, btree-delete 3"
  })
  void anInterruptionInTheLeadersStepsDoesNoHarm(Interruption interruption, String point) {
    Session session = createTable().run("SET jtid_fault.leader = '" + point + " wait'");
    Session reader =
        fixture.connect(
            "BEGIN; SET enable_seqscan = off; SET enable_bitmapscan = off",
            "DECLARE pin CURSOR FOR SELECT id FROM t WHERE id > 100",
            "FETCH pin");
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    Session writer = fixture.connect();
    writer.await("SELECT wait_event = 'BufferPin' FROM pg_stat_activity");
    writer.run("INSERT INTO t SELECT generate_series(1, 499, 2)");
    reader.run("COMMIT");
    interruption.interrupt(fixture, vacuum, vacuum.await(LEADER), false);
    checkTheNextVacuumFinishes();
  }

  @Test
  void aWorkersErrorDoesNoHarm() {
    Session session =
        createTable()
            .run(
                "SET jtid_fault.leader = 'btree-page 1 wait'",
                "SET jtid_fault.worker = 'btree-page 3 error'");
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    assertEquals(
        "while vacuuming index \"t_id\" of relation \"public.t\"\nparallel worker",
        vacuum.failure().context());
    vacuum.release();
    checkTheNextVacuumFinishes();
  }

  /** New leaves are reached both by their links and as new blocks. */
  @Test
  void entriesAddedDuringThePassAreCountedOnce() {
    Session session =
        createTable()
            .run(
                VACUUM,
                "DELETE FROM t WHERE id < 3000",
                "SET jtid_fault.leader = 'btree-page 1 wait'");
    HeldVacuum vacuum = new HeldVacuum(fixture, session, "VACUUM (JTID, PARALLEL 0) t");
    vacuum.await(LEADER);
    fixture.connect("INSERT INTO t SELECT generate_series(50000, 60000)");
    vacuum.release();
    vacuum.succeeds();
    assertEquals(
        session.number("SELECT count(*) FROM t"),
        session.number("SELECT reltuples::int FROM pg_class WHERE relname = 't_id'"));
  }

  /** Rows that die after the heap scan keep their entries, which an index scan may have marked. */
  @Test
  void entriesStayMarkedDeadWhenTheirLeafIsRewritten() {
    String marked = "SELECT count(*) FROM bt_page_items('t_id', 1) WHERE dead";
    Session session = createTable().run("SET jtid_fault.leader = 'scan-done 1 wait'");
    HeldVacuum vacuum = new HeldVacuum(fixture, session, "VACUUM (JTID, PARALLEL 0) t");
    vacuum.await(LEADER);
    Session other =
        fixture.connect(
            "DELETE FROM t WHERE id IN (4, 8, 10)",
            "SET enable_seqscan = off; SET enable_bitmapscan = off",
            "SELECT id FROM t WHERE id IN (4, 8, 10)");
    assertEquals(3, other.number(marked));
    vacuum.release();
    vacuum.succeeds();
    assertEquals(3, other.number(marked));
  }

  /**
   * A line pointer that leads past the page, one of zeroes, and one into the header; then a high
   * key past the page, and a tuple so long that the page's tuples no longer fit.
   */
  @ParameterizedTest
  @CsvSource({"11, ffff2000", "11, 00000000", "11, 10802000", "1, ffff2000", "12, 00900010"})
  void aDamagedLeafIsAnErrorAndNothingIsFreed(int offset, String linePointer) {
    String file = createTable().text("SELECT pg_relation_filepath('t_id')");
    fixture.server().stop();
    fixture
        .server()
        .overwrite(file, 5 * 8192 + 20 + 4 * offset, HexFormat.of().parseHex(linePointer));
    fixture.server().start();
    Session session = fixture.connect("SET ignore_checksum_failure = on");
    assertTrue(session.fails("XX002", VACUUM).primary().contains("corrupted page at block 5"));
    assertEquals(0, session.number("SELECT count_items('t', 'unused')"));
    session.run("DROP TABLE t");
  }

  /** Recovery stops between the two steps of a page deletion, as a crash there would. */
  @ParameterizedTest
  @ValueSource(strings = {"on", "auto"})
  void aHalfDeadPageIsDeleted(String parallelBtree) {
    Session session = createTable().run("CREATE EXTENSION IF NOT EXISTS pg_walinspect");
    try (LocalServer copy = fixture.server().startStandby()) {
      copy.stop();
      String start = session.text("SELECT pg_current_wal_lsn()");
      session.run("VACUUM (JTID off) t", "SELECT pg_logical_emit_message(false, 'test', '', true)");
      String halfDead =
          session.text(
              "SELECT min(start_lsn) FROM pg_get_wal_records_info(?, 'FFFFFFFF/0') WHERE record_type = 'MARK_PAGE_HALFDEAD'",
              start);
      copy.configure("recovery_target_lsn=" + halfDead, "recovery_target_action=promote").start();
      try (Session promoted = copy.connect()) {
        promoted.await("SELECT NOT pg_is_in_recovery()");
        assertEquals(1, promoted.number(LEAVES, "e"), "half-dead pages");
        promoted.run("SET jtid.parallel_btree = " + parallelBtree, VACUUM);
        assertEquals(0, promoted.number(LEAVES, "e"), "half-dead pages");
        checkClean(promoted);
      }
    }
  }

  /**
   * Each round frees whole pages and leaves dead entries on the others. Writers then split leaves
   * into those pages while the participants nap. A standby compares every page that it replays.
   */
  @ParameterizedTest
  @CsvSource({"on, 2", "auto, 1"})
  void writersSplitLeavesThroughoutAndAStandbyAgrees(String parallelBtree, int workers) {
    Session vacuum =
        fixture.connect(
            "SET jtid.parallel_btree = " + parallelBtree,
            "CREATE TABLE t (id int, pad text)",
            "CREATE INDEX t_id ON t (id) INCLUDE (pad)",
            "CREATE INDEX t_postings ON t ((id / 20000))",
            "SET jtid_fault.leader = 'btree-page 3 nap'; SET jtid_fault.worker = 'btree-page 4 nap'");
    String insert =
        "INSERT INTO t SELECT random() * 1e6, repeat('x', 200) FROM generate_series(1, %d)";
    List<Session> writers = List.of(fixture.connect(), fixture.connect());
    try (LocalServer standby = fixture.server().startStandby()) {
      vacuum.run(insert.formatted(4000));
      for (int round = 0; round < Seed.rounds(6, 60); round++) {
        int hole = fixture.random().nextInt(700_000);
        vacuum.run(
            "DELETE FROM t WHERE id - %d BETWEEN 0 AND 300000 OR random() < 0.2".formatted(hole));
        AtomicBoolean done = new AtomicBoolean();
        List<CompletableFuture<Void>> writing =
            writers.stream()
                .map(
                    writer ->
                        CompletableFuture.runAsync(
                            () ->
                                IntStream.range(0, 100)
                                    .takeWhile(i -> !done.get())
                                    .forEach(i -> writer.run(insert.formatted(15))),
                            Thread.ofPlatform()::start))
                .toList();
        vacuum.run("VACUUM (JTID, PARALLEL 2, INDEX_CLEANUP on, TRUNCATE off) t");
        done.set(true);
        writing.forEach(CompletableFuture::join);
        assertEquals(
            workers,
            vacuum.number(
                "SELECT index_workers FROM jtid.last_vacuum WHERE relation = 'public.t'"));
        assertEquals(List.of(), vacuum.rows("SELECT * FROM dangling_entries('t')"));
      }
      fixture.server().awaitReplayOn(standby);
      try (Session replica = standby.connect()) {
        Ledger.checkSound(replica, "t");
      }
    }
  }

  /** It would fail with "multiple active vacuums" if the cycle ID had not been given back. */
  private static void checkTheNextVacuumFinishes() {
    Session session = fixture.connect();
    session.await("SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type ~ 'parallel'");
    Ledger.checkSound(session, "t");
    checkClean(session.run(VACUUM));
  }

  private static void checkClean(Session session) {
    assertEquals(
        session.number("SELECT count(*) FROM t"),
        session.number("SELECT count(*) FROM btree_entries('t_id')"));
    assertEquals(0, session.number("SELECT count_items('t', 'dead')"));
    assertTrue(session.number(LEAVES, "d") >= 10, "deleted pages");
    Ledger.checkSound(session, "t");
  }
}
