package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One process's own pass over a btree leaves each page as stock does, byte for byte. */
class SerialBtreeTest {
  private static final String REWRITTEN = "jtid rewrote (\\d+) leaves";

  /**
   * Posting lists of six TIDs, with the rows of each far apart. Keys that were inserted later lie
   * out of order on their pages, and differ in length.
   */
  private static final Fixture LOADED =
      Fixture.of(
          "CREATE TABLE t AS SELECT i AS id, (i % 4000)::text AS key FROM generate_series(0, 23999) i",
          "CREATE INDEX by_key ON t (key) WITH (fillfactor = 60)",
          "INSERT INTO t SELECT -i, i || repeat('x', i % 40) FROM generate_series(1, 4000, 9) i");

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lists get shorter                     | id BETWEEN 0 AND 9000
          lists become plain tuples             | id >= 4000
          lists get shorter and two tuples go   | id BETWEEN 0 AND 9000 OR key IN ('1000', '1001')
          lists get shorter and three tuples go | id BETWEEN 0 AND 9000 OR key IN ('1000', '1001', '1002')
          only whole tuples go                  | id < 0 OR id % 10 = 0
          whole leaves go, the rightmost too    | key > '2'
          """)
  void pagesAndStatisticsAreStocks(String what, String deleted) {
    try (Twins twins = new Twins(LOADED.then("DELETE FROM t WHERE " + deleted))) {
      twins.jtid().run("SET client_min_messages = debug1");
      twins.vacuum("builtin", "VERBOSE, PROCESS_TOAST off", "t");
      assertTrue(twins.verbose(REWRITTEN) > 20, what);
      String pages = twins.stock().takeNotices().toString();
      assertTrue(
          pages.contains(twins.verbose("(\\d+) currently deleted") + " currently deleted"), pages);
      twins.run("RESET ALL").assertAlikeAndSound("t");
    }
  }

  @Test
  void offLeavesTheIndexToTheServersLoop() {
    try (Twins twins = new Twins(LOADED.then("DELETE FROM t WHERE id % 3 = 0"))) {
      twins.jtid().run("SET client_min_messages = debug1", "SET jtid.parallel_btree = off");
      String messages = twins.vacuum("radix", "", "t").jtid().takeNotices().toString();
      assertTrue(messages.contains("jtid answered index \"by_key\" by page batch"), messages);
      assertFalse(messages.contains("jtid rewrote"), messages);
      twins.run("RESET ALL").assertAlikeAndSound("t");
    }
  }
}
