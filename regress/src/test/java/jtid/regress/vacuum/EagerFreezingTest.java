package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jtid.regress.harness.Integrity;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On PostgreSQL 18 a normal vacuum freezes some all-visible pages, as many as stock's does. */
class EagerFreezingTest {
  private static final String FROZEN = "SELECT all_frozen FROM pg_visibility_map_summary('t')";
  private static final String EAGER = "(\\d+) eagerly scanned";
  private static final int PAGES = 9000;

  /** Both read ahead, and so go a little past a limit. Workers do that each by themselves. */
  private static final int READ_AHEAD = 400;

  /** A row to a page, all of them all-visible and none frozen. The first is the oldest. */
  private static final Fixture VISIBLE =
      Fixture.of(
          "CREATE UNLOGGED TABLE t (id int, pad char(500)) WITH (fillfactor = 10)",
          "INSERT INTO t VALUES (1, '')",
          "INSERT INTO t SELECT i, '' FROM generate_series(2, " + PAGES + ") i",
          "VACUUM t");

  @BeforeAll
  static void needsEagerFreezing() {
    try (Session session = AssertingServer.get().connect()) {
      assumeTrue(session.number("SHOW server_version_num") >= 180000, "it came with 18");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARALLEL 0", "PARALLEL 2"})
  void eachVacuumFreezesAFifthOfWhatIsLeft(String options) {
    try (Twins twins = new Twins(VISIBLE).run("SET vacuum_freeze_min_age = 0")) {
      String horizon = "SELECT relfrozenxid FROM pg_class WHERE relname = 't'";
      String oldHorizon = twins.jtid().text(horizon);
      for (int round = 0; round < 4; round++) {
        long before = twins.jtid().number(FROZEN);
        long stockBefore = twins.stock().number(FROZEN);
        twins.vacuum("radix", "VERBOSE, " + options, "t");
        long gained = twins.jtid().number(FROZEN) - before;
        assertFifth(twins.stock().number(FROZEN) - stockBefore, PAGES - stockBefore);
        assertFifth(gained, PAGES - before);
        assertTrue(Math.abs(gained - twins.verbose(EAGER)) <= 1, "the report counts them");
        assertEquals(options.equals("PARALLEL 0"), twins.verbose("jtid workers: (\\d+)") == 0);
      }
      assertEquals(oldHorizon, twins.jtid().text(horizon), "unfrozen pages were skipped");
      Integrity.checkTable(twins.jtid(), "t");
    }
  }

  /** Only the first row is old enough, so all other pages count as failures. */
  @Test
  void itGivesUpOnARegionOfYoungPages() {
    try (Twins twins = new Twins(VISIBLE)) {
      long age = twins.jtid().number("SELECT age(xmin) FROM t WHERE id = 2");
      twins.run("SET vacuum_freeze_min_age = " + age).vacuum("radix", "VERBOSE, PARALLEL 0", "t");
      // Three or four regions allow 122 failures each, the first fewer.
      long scanned = twins.verbose(EAGER);
      assertTrue(scanned >= 2 * 122 && scanned <= 4 * (122 + READ_AHEAD), scanned + " pages");
      assertTrue(twins.jtid().number(FROZEN) <= 1);

      twins.run("SET vacuum_freeze_min_age = 0", "SET vacuum_max_eager_freeze_failure_rate = 0");
      assertEquals(0, twins.vacuum("radix", "VERBOSE", "t").verbose(EAGER));
    }
  }

  private static void assertFifth(long gained, long unfrozen) {
    assertTrue(
        gained >= unfrozen / 5 && gained <= unfrozen / 5 + READ_AHEAD, gained + " of " + unfrozen);
  }
}
