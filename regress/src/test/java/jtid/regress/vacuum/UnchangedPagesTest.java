package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages that need no pruning or freezing, which jtid recognizes by their hint bits. */
class UnchangedPagesTest {
  /** Prunes, and sets no bit in the visibility map. */
  private static final String PRUNE = Fixture.prune(90);

  private static final String RECOGNIZED = "(\\d+) pages needed no pruning";
  private static final String READ_ALL = "SELECT count(pad) FROM t";
  private static final String ALL_VISIBLE =
      "SELECT all_visible FROM pg_visibility_map_summary('t')";

  /**
   * Frozen rows, then rows of a transaction for each seven, so that pages have several. Some pages
   * get pruned HOT chains, dead items, row locks or deletions that were rolled back.
   */
  private static final Fixture HINTED =
      Fixture.of(
          "CREATE TABLE t (id int PRIMARY KEY, pad char(300)) WITH (fillfactor = 90)",
          "INSERT INTO t SELECT i, '' FROM generate_series(0, 1009) i",
          "VACUUM (FREEZE) t",
          """
          DO $$ BEGIN FOR n IN 1010..3999 BY 7 LOOP
            INSERT INTO t SELECT i, '' FROM generate_series(n, n + 6) i; COMMIT;
          END LOOP; END $$
          """,
          "UPDATE t SET pad = 'HOT' WHERE id % 210 = 0",
          "DELETE FROM t WHERE id % 210 = 50",
          "SELECT FROM t WHERE id % 420 = 100 FOR UPDATE",
          "BEGIN; DELETE FROM t WHERE id % 420 = 150; ROLLBACK",
          PRUNE,
          READ_ALL);

  @ParameterizedTest
  @ValueSource(strings = {"PARALLEL 0", "PARALLEL 2", "DISABLE_PAGE_SKIPPING", "FREEZE"})
  void comeOutAsStockLeavesThem(String options) {
    try (Twins twins = new Twins(HINTED)) {
      twins.vacuum("radix", "VERBOSE, " + options, "t").assertAlike("t");
      // FREEZE must change every page but those that are frozen already.
      assertTrue(twins.verbose(RECOGNIZED) >= (options.equals("FREEZE") ? 1 : 100));
      assertEquals("19", twins.report("t", "radix").get("dead_tids"));
      twins.vacuum("radix", "DISABLE_PAGE_SKIPPING", "t").assertAlikeAndSound("t");
    }
  }

  @Test
  void areFrozenWhereOneRowIsOldEnough() {
    try (Twins twins = new Twins(HINTED)) {
      long age = twins.jtid().number("SELECT age(xmin) FROM t WHERE id = 2500");
      twins.run("SET vacuum_freeze_min_age = " + age).vacuum("radix", "VERBOSE", "t");
      assertTrue(twins.assertAlike("t").verbose(RECOGNIZED) >= 50);
      long frozen = twins.jtid().number("SELECT all_frozen FROM pg_visibility_map_summary('t')");
      assertTrue(frozen > 100 && frozen < twins.jtid().number(ALL_VISIBLE), frozen + " frozen");
      twins.assertAlikeAndSound("t");
    }
  }

  @Test
  void areNotAllVisibleWithADeadItemThatStays() {
    try (Twins twins = new Twins(HINTED)) {
      twins.vacuum("radix", "", "t").run("DELETE FROM t WHERE id = 2001", PRUNE);
      twins.vacuum("radix", "VERBOSE", "t");
      assertEquals(twins.verbose("(\\d+) scanned"), twins.verbose(RECOGNIZED));
      assertEquals("0", twins.report("t", "radix").get("index_passes"));
      assertEquals("1", twins.report("t", "radix").get("dead_tids"));
      twins.assertAlikeAndSound("t");
    }
  }

  @Test
  void areNotAllVisibleWhileASnapshotMissesARow() {
    try (Twins twins = new Twins(HINTED)) {
      List<Session> readers = twins.connectAgain();
      readers.forEach(reader -> reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"));
      twins.run("INSERT INTO t SELECT -i, '' FROM generate_series(1, 500) i", READ_ALL);
      twins.vacuum("radix", "VERBOSE", "t");
      // More than the pages from before the snapshot, so the new ones are among them.
      assertTrue(twins.verbose(RECOGNIZED) > twins.verbose("(\\d+) scanned") - 30);
      long pages = twins.jtid().number("SELECT pg_relation_size('t') / 8192");
      assertTrue(twins.jtid().number(ALL_VISIBLE) < pages - 20);
      twins.assertAlikeAndSound("t");
      readers.forEach(Session::close);
    }
  }
}
