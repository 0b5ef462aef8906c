package jtid.regress.torture;

import static jtid.regress.fixture.HeldVacuum.LEADER;
import static jtid.regress.fixture.HeldVacuum.WORKER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Interruption;
import jtid.regress.fixture.Jars;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.Point;
import jtid.regress.fixture.Seed;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Session;
import jtid.regress.harness.SqlError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Ends a parallel vacuum while its leader and a worker are both in the middle of a phase. */
class WorkerFaultTest {
  @RegisterExtension static final ServerFixture fixture = ServerFixture.withFaults();

  private static final String VACUUM = "VACUUM (JTID, PARALLEL 1) ledger";

  static List<Arguments> interruptions() {
    List<Arguments> interruptions = new ArrayList<>();
    for (Point point : List.of(Point.SCAN_PAGE, Point.INDEX_TID, Point.VACUUM_PAGE)) {
      for (Interruption interruption :
          List.of(Interruption.CANCEL, Interruption.TERMINATE, Interruption.KILL)) {
        interruptions.add(Arguments.of(interruption, "leader", point));
        if (interruption != Interruption.CANCEL || Seed.SOAK) {
          interruptions.add(Arguments.of(interruption, "worker", point));
        }
      }
    }
    return interruptions;
  }

  @ParameterizedTest(name = "{0} the {1} at {2}")
  @MethodSource("interruptions")
  void anInterruptionDoesNoHarm(Interruption interruption, String victim, Point point) {
    Ledger ledger = Ledger.churned(fixture);
    Session session =
        fixture.connect(point.set("leader", 2, "wait"), point.set("worker", 2, "wait"));
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    int leader = vacuum.await(LEADER);
    int worker = vacuum.await(WORKER);
    interruption.interrupt(
        fixture, vacuum, victim.equals("leader") ? leader : worker, point.holdsInterrupts());
    Session next = interruption == Interruption.CANCEL ? session : fixture.connect();
    next.await("SELECT count(*) = 0 FROM pg_stat_activity WHERE pid = ?", worker);
    ledger.checkSurvived(next);
  }

  /** A hash index's scan answers no signal, and this worker has no other index to go on to. */
  @Test
  void aWorkerTerminatedInItsLastIndexFailsTheVacuum() {
    Session session =
        fixture.connect(
            "CREATE TABLE hashed AS SELECT generate_series(1, 2000) id",
            "CREATE INDEX ON hashed USING hash (id)",
            "CREATE INDEX ON hashed USING hash ((-id))",
            "DELETE FROM hashed WHERE id % 2 = 0",
            Point.INDEX_TID.set("leader", 2, "wait"),
            Point.INDEX_TID.set("worker", 2, "wait"));
    HeldVacuum vacuum = new HeldVacuum(fixture, session, "VACUUM (JTID, PARALLEL 1) hashed");
    vacuum.await(LEADER);
    Interruption.TERMINATE.interrupt(fixture, vacuum, vacuum.await(WORKER), true);
    assertEquals(1000, fixture.connect().number("SELECT count_items('hashed', 'dead')"));
  }

  @ParameterizedTest
  @EnumSource(names = {"SCAN_PAGE", "INDEX_BEGIN", "INDEX_TID", "VACUUM_PAGE"})
  void aWorkersErrorDoesNoHarm(Point point) {
    Ledger ledger = Ledger.churned(fixture);
    Point leaderWaitsAt = point.holdsInterrupts() ? Point.INDEX_BEGIN : point;
    Session session =
        fixture.connect(leaderWaitsAt.set("leader", 1, "wait"), point.set("worker", 2, "error"));
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    vacuum.failsWith("P0001");
    vacuum.release();
    ledger.checkSurvived(session);
  }

  @Test
  void aWorkerWhoseJvmWillNotStartDoesNoHarm() {
    SqlError error = failInWorkerAlone("jtid.jvm_options", "-Xmx1k");
    assertTrue(error.hint().contains("jtid.jvm_options"), error::getMessage);
  }

  @Test
  void aJavaExceptionInAWorkerDoesNoHarm() {
    String jar =
        Jars.editedCopy(fixture, (name, bytes) -> name.contains("/radix/") ? "junk" : bytes);
    SqlError error = failInWorkerAlone("jtid.jar", jar);
    assertTrue(error.getMessage().contains("ClassFormatError"), error::getMessage);
  }

  /**
   * The leader is held at the table's start, so the worker gets the only page that isn't frozen.
   */
  @Test
  void anIdThatOnlyAWorkerSawHoldsBackRelfrozenxid() {
    Session session =
        fixture.connect(
            "CALL new_ledger(5000)",
            "VACUUM (JTID off, FREEZE) ledger",
            "UPDATE ledger SET note = 'unfrozen' WHERE id = 2501",
            Point.SCAN_PAGE.set("leader", 1, "wait"),
            Point.SCAN_PAGE.set("worker", 1, "wait"));
    HeldVacuum vacuum =
        new HeldVacuum(fixture, session, "VACUUM (JTID, PARALLEL 1, DISABLE_PAGE_SKIPPING) ledger");
    vacuum.await(LEADER);
    vacuum.await(WORKER);
    vacuum.release(WORKER);
    fixture.connect().await("SELECT bool_and(all_visible) FROM pg_visibility_map('ledger')");
    vacuum.release();
    vacuum.succeeds();
    assertEquals(
        session.text("SELECT xmin FROM ledger WHERE id = 2501"),
        session.text("SELECT relfrozenxid FROM pg_class WHERE relname = 'ledger'"));
  }

  /** The leader's JVM has started before the setting changes. */
  private static SqlError failInWorkerAlone(String setting, String value) {
    Ledger ledger = Ledger.churned(fixture);
    Session session =
        fixture.connect("SELECT jtid.stores()", Point.INDEX_BEGIN.set("leader", 1, "wait"));
    session.rows("SELECT set_config(?, ?, false)", setting, value);
    HeldVacuum vacuum = new HeldVacuum(fixture, session, VACUUM);
    SqlError error = vacuum.failure();
    vacuum.release();
    ledger.checkSurvived(session);
    return error;
  }
}
