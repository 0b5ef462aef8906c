package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A vacuum that needs no store still gets the parallel heap scan, and starts no JVM. */
class NoIndexPassTest {
  private static final String DROP_INDEXES =
      "ALTER TABLE t DROP CONSTRAINT t_pkey; DROP INDEX t_c_idx";

  /** The first pages have LP_DEAD items and nothing left to prune; the last are wholly deleted. */
  private static final Fixture WITHOUT_INDEXES =
      Fixture.ORDINARY.then(
          Fixture.prune(100),
          DROP_INDEXES,
          "SELECT count(note) FROM t",
          "DELETE FROM t WHERE ctid > '(60,0)' AND (id % 3 = 0 OR id > 5000)");

  private static final Map<String, Fixture> FIXTURES =
      Map.of(
          "no indexes",
          WITHOUT_INDEXES,
          "churned",
          Fixture.ORDINARY,
          "only inserted",
          Fixture.of(
              "CREATE TABLE t (id int PRIMARY KEY, pad char(100))",
              "INSERT INTO t SELECT i, '' FROM generate_series(1, 6000) i"));

  @ParameterizedTest(name = "{0}: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          no indexes    | PARALLEL 0                            | 0
          no indexes    | PARALLEL 2, FREEZE                    | 2
          churned       | PARALLEL 2, INDEX_CLEANUP off         | 2
          churned       | PARALLEL 2, INDEX_CLEANUP off, FREEZE | 2
          only inserted | PARALLEL 2, FREEZE                    | 2
          """)
  void comesOutAsStockLeavesIt(String fixture, String options, String workers) {
    try (Twins twins = new Twins(FIXTURES.get(fixture))) {
      Map<String, String> report = twins.vacuum("radix", options, "t").report("t", "radix");
      assertEquals(
          List.of(workers, "0"), List.of(report.get("workers"), report.get("index_passes")));
      assertNull(twins.jtid().text("SELECT java_version FROM jtid.jvm()"));
      twins.assertAlike("t").vacuum("radix", "", "t").assertAlikeAndSound("t");
    }
  }

  @Test
  void deadItemsOnAPinnedPageWaitForTheNextVacuum() {
    try (Twins twins = new Twins(WITHOUT_INDEXES)) {
      List<Session> readers = twins.connectAgain();
      readers.forEach(reader -> reader.run("BEGIN; DECLARE c CURSOR FOR TABLE t", "FETCH c"));
      twins.vacuum("radix", "VERBOSE, TRUNCATE off", "t").assertAlike("t");
      assertTrue(twins.verbose("tuples missed: (\\d+) dead from") > 0);
      readers.forEach(Session::close);
    }
  }

  /** Adding several pages at once leaves spare ones, as COPY and concurrent inserters do. */
  @Test
  void pagesOfZeroesAreLeftAsStockLeavesThem() {
    Fixture copied =
        Fixture.of(
            "CREATE TABLE t (id int PRIMARY KEY) WITH (vacuum_truncate = off)",
            "COPY t FROM PROGRAM 'seq 2300'");
    try (Twins twins = new Twins(copied).vacuum("radix", "FREEZE", "t").assertAlike("t")) {
      List<String> lowers =
          twins
              .stock()
              .column(
                  """
                  SELECT DISTINCT lower FROM pg_visibility_map('t'), page_header(get_raw_page('t', blkno))
                  WHERE NOT all_visible
                  """);
      assertEquals(List.of("0"), lowers);
    }
  }
}
