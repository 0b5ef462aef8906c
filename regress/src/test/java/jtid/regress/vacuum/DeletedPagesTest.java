package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Pages on which every row is deleted, which jtid prunes itself, and pages that only look so. */
class DeletedPagesTest {
  private static final String PRUNED_BY_JTID = "(\\d+) were wholly deleted";

  /** Gives jtid the first two pages to prune, which shows that it looked at the others too. */
  private static final String DELETE_TWO_PAGES = "DELETE FROM t WHERE ctid < '(2,0)'";

  /** Each hundred IDs fill about five pages. The room left keeps readers from pruning them. */
  private static final Fixture LOADED =
      Fixture.of(
          "CREATE TABLE t (id int PRIMARY KEY, pad char(300)) WITH (fillfactor = 80)",
          "INSERT INTO t SELECT i, '' FROM generate_series(0, 199) i",
          "VACUUM (FREEZE) t",
          "INSERT INTO t SELECT i, '' FROM generate_series(200, 1999) i",
          "ALTER TABLE t RESET (fillfactor)");

  /** Every row on the pages of IDs up to 1599 has an xmax, in a different way for each hundred. */
  private static final Fixture MARKED =
      LOADED.then(
          // Pruned first, to leave dead items and redirects among the rows.
          "DELETE FROM t WHERE id / 100 = 3 AND id % 5 = 0",
          "UPDATE t SET pad = 'HOT' WHERE id / 100 = 4 AND id % 10 = 0",
          Fixture.prune(100),
          "DELETE FROM t WHERE id < 500",
          "UPDATE t SET pad = 'HOT' WHERE id / 100 = 5 AND id % 20 = 0",
          "DELETE FROM t WHERE id / 100 = 5",
          "UPDATE t SET id = -id WHERE id / 100 = 6",
          """
          DO $$ BEGIN FOR n IN 700..799 BY 5 LOOP
            DELETE FROM t WHERE id BETWEEN n AND n + 4; COMMIT;
          END LOOP; END $$
          """,
          "BEGIN; DELETE FROM t WHERE id / 100 = 8; ROLLBACK",
          "SELECT FROM t WHERE id / 100 = 9 FOR UPDATE",
          "BEGIN; SAVEPOINT s; DELETE FROM t WHERE id / 100 = 10; ROLLBACK TO s; COMMIT",
          "BEGIN; SAVEPOINT s; DELETE FROM t WHERE id / 100 = 11; COMMIT",
          """
          BEGIN; SELECT FROM t WHERE id / 100 IN (12, 13) FOR KEY SHARE;
          SAVEPOINT kept; DELETE FROM t WHERE id / 100 = 12;
          SAVEPOINT undone; DELETE FROM t WHERE id / 100 = 13; ROLLBACK TO undone; COMMIT
          """,
          "DELETE FROM t WHERE id / 100 = 14 AND id % 15 <> 0",
          // Last, so that no reader leaves a hint that it was rolled back.
          "BEGIN; DELETE FROM t WHERE id / 100 IN (14, 15); ROLLBACK");

  /** Workers run with FREEZE only: on these hinted pages, they might not freeze early. */
  @ParameterizedTest
  @ValueSource(strings = {"PARALLEL 0", "PARALLEL 0, FREEZE", "PARALLEL 2, FREEZE"})
  void comeOutAsStockLeavesThem(String options) {
    try (Twins twins = new Twins(MARKED)) {
      twins.vacuum("radix", "VERBOSE, " + options, "t").assertAlike("t");
      assertEquals(21, twins.verbose(PRUNED_BY_JTID));
      assertEquals(options.contains("2"), !twins.report("t", "radix").get("workers").equals("0"));
      assertEquals("1094", twins.report("t", "radix").get("dead_tids"));
      twins.vacuum("radix", "DISABLE_PAGE_SKIPPING", "t").assertAlikeAndSound("t");
      assertEquals(1006, twins.jtid().number("SELECT count(pad) FROM t"));
    }
  }

  @Test
  void keepTheirRowsForAnOlderSnapshot() {
    try (Twins twins = new Twins(LOADED.then(DELETE_TWO_PAGES))) {
      List<Session> readers = twins.connectAgain();
      readers.forEach(reader -> reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1"));
      twins.run("DELETE FROM t").vacuum("radix", "VERBOSE", "t").assertAlike("t");
      assertOnlyTwoPagesWerePruned(twins);
      readers.forEach(reader -> assertEquals(1962, reader.number("SELECT count(pad) FROM t")));
      readers.forEach(Session::close);
    }
  }

  @Test
  void keepTheirRowsWhileTheDeleterRuns() {
    try (Twins twins = new Twins(LOADED.then(DELETE_TWO_PAGES))) {
      List<Session> deleters = twins.connectAgain();
      deleters.forEach(deleter -> deleter.run("BEGIN; DELETE FROM t"));
      assertOnlyTwoPagesWerePruned(twins.vacuum("radix", "VERBOSE", "t"));
      deleters.forEach(deleter -> deleter.run("ROLLBACK").close());
      assertEquals(1962, twins.jtid().number("SELECT count(pad) FROM t"));
    }
  }

  /** The old relfrozenxid lets each multixact's number pass for a transaction that committed. */
  @Test
  void keepTheirRowsWhereAMultixactRolledBack() {
    try (Twins twins = new Twins(LOADED.then(DELETE_TWO_PAGES))) {
      Session session = twins.jtid();
      for (int hundred = 0; hundred < 20; hundred++) {
        session.run(
            """
            BEGIN; SELECT FROM t WHERE id / 100 = %1$d FOR KEY SHARE;
            SAVEPOINT s; DELETE FROM t WHERE id / 100 = %1$d; ROLLBACK TO s; COMMIT
            """
                .formatted(hundred));
      }
      session.run("UPDATE pg_class SET relfrozenxid = '3' WHERE relname = 't'");
      session.run("VACUUM (JTID, VERBOSE) t");
      assertOnlyTwoPagesWerePruned(twins);
      assertEquals(1962, session.number("SELECT count(pad) FROM t"));
    }
  }

  @Test
  void areLoggedWithoutTheirRows() {
    try (Twins twins = new Twins(LOADED.then("DELETE FROM t"))) {
      long tableBytes = twins.jtid().number("SELECT pg_relation_size('t')");
      twins.vacuum("radix", "", "t");
      long walBytes = Long.parseLong(twins.report("t", "radix").get("wal_bytes"));
      assertTrue(walBytes > 0 && walBytes < tableBytes / 4, walBytes + " for " + tableBytes);
      twins.assertAlikeAndSound("t");
    }
  }

  private static void assertOnlyTwoPagesWerePruned(Twins twins) {
    assertEquals(2, twins.verbose(PRUNED_BY_JTID));
    assertEquals("38", twins.report("t", "radix").get("dead_tids"));
  }
}
