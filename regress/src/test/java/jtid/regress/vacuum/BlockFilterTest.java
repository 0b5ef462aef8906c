package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The store is asked only about the TIDs of blocks that have dead items. */
class BlockFilterTest {
  /** 1,200 pages of 20 rows, so that blocks share a bit in the test build's small filter. */
  private static final Fixture LOADED =
      Fixture.of(
          "CREATE TABLE t (id int, pad char(365))",
          "INSERT INTO t SELECT i, '' FROM generate_series(0, 23999) i",
          "CREATE INDEX by_btree ON t (hashint4(id))",
          "CREATE INDEX by_hash ON t USING hash (id)",
          "CREATE INDEX by_gin ON t USING gin ((ARRAY[id % 50]))");

  private static final Fixture FIRST_AND_LAST_32_PAGES =
      LOADED.then("DELETE FROM t WHERE id % 3 = 0 AND id / 20 NOT BETWEEN 32 AND 1167");

  @ParameterizedTest(name = "{0}, {1}")
  @CsvSource({"builtin, PARALLEL 0, 3", "builtin, PARALLEL 2, 3", "radix, PARALLEL 0, 1"})
  void inEveryIndexThatIsAnsweredSingly(String store, String options, int indexes) {
    try (Twins twins = new Twins(FIRST_AND_LAST_32_PAGES).allowWorkers()) {
      List<Long> lookups = storeLookups(twins, store, options);
      assertEquals(indexes, lookups.size(), lookups::toString);
      lookups.forEach(count -> assertEquals(64 * 20, count));
      twins.run("RESET ALL").assertAlikeAndSound("t");
    }
  }

  @Test
  void inTheBatchesOfABtreeUnlessMostBlocksHaveDeadItems() {
    try (Twins twins = new Twins(FIRST_AND_LAST_32_PAGES)) {
      twins.jtid().run("SET client_min_messages = debug1");
      twins.vacuum("radix", "PARALLEL 0", "t");
      assertEquals((1200 - 64) * 20, twins.verbose("block filter took (\\d+) TIDs"));
      twins.assertAlike("t").run("DELETE FROM t WHERE id % 3 = 1").vacuum("radix", "", "t");
      assertFalse(twins.jtid().takeNotices().toString().contains("block filter took"));
    }
  }

  @Test
  void eachIndexPassBeginsWithAnEmptyFilter() {
    Fixture everyPage = LOADED.then("DELETE FROM t WHERE id % 3 = 0");
    try (Twins twins = new Twins(everyPage).run("SET maintenance_work_mem = 64")) {
      List<Long> lookups = storeLookups(twins, "builtin", "PARALLEL 0");
      assertTrue(lookups.size() > 3, lookups::toString);
      // Each entry is asked about in one pass, but at both its ends a pass has part of 8 blocks.
      long repeated = lookups.stream().mapToLong(count -> count).sum() - 3 * 24000;
      assertTrue(0 <= repeated && repeated <= lookups.size() * 2L * 8 * 20, lookups::toString);
    }
  }

  private static List<Long> storeLookups(Twins twins, String store, String options) {
    twins.jtid().run("SET client_min_messages = debug1");
    twins.vacuum(store, options, "t");
    return Pattern.compile("block filter left (\\d+) single lookups")
        .matcher(twins.jtid().takeNotices().toString())
        .results()
        .map(match -> Long.parseLong(match.group(1)))
        .toList();
  }
}
