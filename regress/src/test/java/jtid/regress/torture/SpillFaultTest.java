package jtid.regress.torture;

import static jtid.regress.fixture.HeldVacuum.LEADER;
import static jtid.regress.fixture.HeldVacuum.WORKER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Interruption;
import jtid.regress.fixture.Point;
import jtid.regress.fixture.Proc;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Integrity;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Faults while the store lies partly in a temporary file. */
class SpillFaultTest {
  @RegisterExtension
  static final ServerFixture fixture = ServerFixture.withFaults("maintenance_work_mem=64kB");

  private static final String CONTENTS = "SELECT count(*) || ' ' || sum(id) FROM crowd";

  @ParameterizedTest(name = "from write {0}, with {1} workers")
  @CsvSource({"1, 0, 600000", "2, 2, 1200000"})
  void aFullDiskCostsOnlyMorePasses(int write, int workers, int rows) {
    Session session = crowd("UNLOGGED", rows);
    String contents = session.text(CONTENTS);
    session.run(
        "SET jtid_fault.leader = 'spill-write " + write + " disk-full'",
        "VACUUM (JTID, PARALLEL " + workers + ") crowd");
    Map<String, String> report = session.row("TABLE jtid.last_vacuum");
    assertTrue(Integer.parseInt(report.get("index_passes")) > 1, report::toString);
    assertEquals(write > 1, Long.parseLong(report.get("spilled_bytes")) > 0, report::toString);
    checkClean(session, contents);
  }

  /** Each vacuum ends before it frees anything, so the next has as much to spill. */
  @Test
  void theFileGoesHoweverTheVacuumEnds() {
    String contents = crowd("", 600_000).text(CONTENTS);
    for (Interruption interruption : Interruption.values()) {
      Session session = fixture.connect(Point.INDEX_BEGIN.set("leader", 1, "wait"));
      session.run(Point.INDEX_TID.set("worker", 100, "wait"));
      HeldVacuum vacuum = new HeldVacuum(fixture, session, "VACUUM (JTID, PARALLEL 1) crowd");
      int leader = vacuum.await(LEADER);
      Proc worker = Proc.of(vacuum.await(WORKER));
      assertTrue(worker.lines("maps").toString().contains("pgsql_tmp"), "it reads the file");
      interruption.interrupt(fixture, vacuum, leader, true);
      Integrity.checkNothingLeft(fixture.connect());
    }
    Session session = fixture.connect("VACUUM (JTID) crowd");
    assertTrue(session.is("SELECT index_passes = 1 AND spilled_bytes > 0 FROM jtid.last_vacuum"));
    checkClean(session, contents);
  }

  /** Narrow rows, dead at random, need the most memory for the size of the table. */
  private static Session crowd(String persistence, int rows) {
    return fixture.connect(
        "CREATE " + persistence + " TABLE crowd AS SELECT generate_series(1, " + rows + ") id",
        "CREATE INDEX crowd_a ON crowd (id) WHERE id % 50 = 0",
        "CREATE INDEX crowd_b ON crowd ((id % 999)) WHERE id % 50 = 1",
        "DELETE FROM crowd WHERE hashint4extended(id, "
            + fixture.random().nextInt()
            + ") % 5 <> 0");
  }

  private static void checkClean(Session session, String contents) {
    assertEquals(contents, session.text(CONTENTS));
    assertEquals(
        session.number("SELECT count(*) FROM crowd WHERE id % 50 < 2"),
        session.number(
            "SELECT count(*) FROM unnest('{crowd_a,crowd_b}'::regclass[]) i, btree_entries(i)"));
    assertEquals(0, session.number("SELECT count_items('crowd', 'dead')"));
  }
}
