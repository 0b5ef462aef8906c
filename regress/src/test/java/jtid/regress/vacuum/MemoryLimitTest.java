package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jtid.regress.harness.Integrity;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** More dead TIDs than maintenance_work_mem holds. */
class MemoryLimitTest {
  private static final int LIMIT = 64 * 1024;

  /** Narrow rows, dead at random, take the most memory for the size of the table. */
  private static final Fixture CROWDED =
      Fixture.of(
          "CREATE UNLOGGED TABLE t AS SELECT generate_series(1, 1000000) id",
          "CREATE INDEX ON t ((id % 1000)) WHERE id % 16 = 0",
          "CREATE INDEX ON t USING gin ((ARRAY[id % 3])) WHERE id % 16 = 1",
          "DELETE FROM t WHERE hashint4(id) % 3 = 0");

  @ParameterizedTest(name = "{0}, {1} workers")
  @CsvSource({"radix, 0", "radix, 2"})
  void spillsAndMakesOnePassWhereStockMakesMany(String store, int workers) {
    try (Twins twins = cramped(workers)) {
      twins.vacuum(store, "VERBOSE", "t");
      assertTrue(passesOfStock(twins.stock()) >= 5);
      Map<String, String> report = twins.report("t", store);
      assertEquals("1", report.get("index_passes"));
      assertTrue(Long.parseLong(report.get("spilled_bytes")) > 0, report::toString);
      assertTrue(Long.parseLong(report.get("memory_bytes")) <= LIMIT, report::toString);
      finish(twins);
    }
  }

  @ParameterizedTest(name = "{0}, {1} workers, {2} kB of memory, temp_file_limit {3}")
  @CsvSource({
    "builtin, 0, 300, -1",
    "builtin, 2, 300, -1",
    "array, 0, 300, -1",
    "radix, 0, 64, 0",
    "radix, 2, 64, 32"
  })
  void makesSeveralPassesWhereItCannotSpill(
      String store, int workers, int memory, int tempFileLimit) {
    try (Twins twins = cramped(workers)) {
      twins.stock().run("RESET maintenance_work_mem");
      twins
          .jtid()
          .run("SET maintenance_work_mem = " + memory, "SET temp_file_limit = " + tempFileLimit);
      twins.vacuum(store, "", "t");
      Map<String, String> report = twins.report("t", store);
      assertTrue(Integer.parseInt(report.get("index_passes")) > 1, report::toString);
      finish(twins);
    }
  }

  @Test
  void aStoreThatCannotSpillPassesItsLimitByLittle() {
    try (Twins twins = cramped(0)) {
      twins.jtid().run("SET maintenance_work_mem = 70", "SET jtid.only_store = on");
      twins.vacuum("radix", "", "t");
      Map<String, String> report = twins.report("t", "radix");
      assertEquals("2", report.get("index_passes"));
      assertTrue(Long.parseLong(report.get("memory_bytes")) < 100 * 1024, report::toString);
      finish(twins);
    }
  }

  /** Under about 256 kB, an empty TidStore is nearly full, and the forecast is only rough. */
  @Test
  void compareForeseesThePasses() {
    try (Twin twin = new Twin(CROWDED)) {
      Session session = twin.session().run("SET maintenance_work_mem = 300");
      List<String> foreseen =
          session.column(
              "SELECT DISTINCT ON (store) index_passes FROM jtid.compare('t', runs => 1) ORDER BY store");
      session.run("VACUUM (VERBOSE, PARALLEL 0) t");
      int passes = passesOfStock(session);
      assertTrue(passes > 1);
      assertEquals(List.of(Integer.toString(passes), "1"), foreseen);
    }
  }

  private static int passesOfStock(Session session) {
    String verbose = session.takeNotices().toString();
    Matcher scans = Pattern.compile("index scans: (\\d+)").matcher(verbose);
    assertTrue(scans.find(), verbose);
    return Integer.parseInt(scans.group(1));
  }

  private static Twins cramped(int workers) {
    Twins twins =
        new Twins(CROWDED).allowWorkers().run("SET maintenance_work_mem = " + LIMIT / 1024);
    // Stock's shared store starts out above this limit, and would make a pass for every page.
    twins.stock().run("SET max_parallel_maintenance_workers = 0");
    twins.jtid().run("SET max_parallel_maintenance_workers = " + workers);
    return twins;
  }

  private static void finish(Twins twins) {
    twins.run("RESET ALL").assertAlike("t");
    Integrity.checkNothingLeft(twins.jtid());
  }
}
