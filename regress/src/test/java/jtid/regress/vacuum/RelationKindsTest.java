package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import jtid.regress.harness.Integrity;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of relation that VACUUM takes, and every way to name it. */
class RelationKindsTest {
  private static final String ODD_NAME = "\"Odd schema\".\"täble \"\"<b>\"\"\"";
  private static final Fixture ZOO =
      Fixture.of(
          """
          CREATE TABLE parted (id int PRIMARY KEY) PARTITION BY RANGE (id);
          CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (1000);
          CREATE TABLE high PARTITION OF parted DEFAULT PARTITION BY HASH (id);
          CREATE TABLE high_0 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 0);
          CREATE TABLE high_1 PARTITION OF high FOR VALUES WITH (MODULUS 2, REMAINDER 1);
          CREATE TABLE parent (id int PRIMARY KEY);
          CREATE TABLE child (PRIMARY KEY (id)) INHERITS (parent);
          CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY);
          CREATE TABLE bare (id int);
          CREATE TABLE empty (id int PRIMARY KEY);
          CREATE TABLE shaped (id int);
          CREATE INDEX ON shaped (id) WHERE id > 2000;
          CREATE INDEX ON shaped ((id % 10), id DESC) INCLUDE (id);
          CREATE SCHEMA "Odd schema";
          """,
          "CREATE TABLE " + ODD_NAME + " (id int PRIMARY KEY)",
          fill("child", "parent", "parted", "unlogged", "bare", "shaped", ODD_NAME),
          "CREATE TABLE source AS TABLE parted",
          "CREATE MATERIALIZED VIEW materialized AS TABLE source",
          "CREATE UNIQUE INDEX ON materialized (id)",
          thin("source", "parent", "parted", "unlogged", "bare", "shaped", ODD_NAME),
          "REFRESH MATERIALIZED VIEW CONCURRENTLY materialized");

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          parted              | ''         | parted        | high_0 high_1 low
          high                | ANALYZE    | parted        | high_0 high_1
          unlogged            | PARALLEL 2 | unlogged      | unlogged
          materialized        | ''         | materialized  | materialized
          bare                | PARALLEL 2 | bare          | bare
          shaped              | PARALLEL 2 | shaped        | shaped
          empty               | ''         | empty         | empty
          low, child, low     | ''         | parted parent | child low low
          """)
  void goesThroughTheStore(String targets, String options, String tables, String leaves) {
    try (Twins twins = new Twins(ZOO)) {
      twins.allowWorkers().vacuum("radix", options, targets);
      assertEquals(leaves, String.join(" ", through("radix", twins)));
      twins.assertAlikeAndSound(tables.split(" "));
    }
  }

  @Test
  void reachesTheChildrenThatStockReaches() {
    try (Twins twins = new Twins(ZOO)) {
      boolean recurses = twins.stock().number("SHOW server_version_num") >= 180000;
      if (recurses) {
        twins.vacuum("radix", "", "ONLY parent").assertAlike("parent");
        assertEquals(List.of("parent"), through("radix", twins));
      }
      twins.vacuum("radix", "", "parent");
      assertEquals(
          recurses ? List.of("child", "parent") : List.of("parent"), through("radix", twins));
      twins.assertAlikeAndSound("parent");
    }
  }

  @Test
  void withoutATableItTakesTheWholeDatabase() {
    try (Twins twins = new Twins(ZOO)) {
      String start = twins.jtid().text("SELECT pg_snapshot_xmax(pg_current_snapshot())");
      twins.vacuum("radix", "FREEZE", "");
      assertEquals(ODD_NAME, twins.report(ODD_NAME, "radix").get("relation"));
      twins.report("bare", "radix");
      assertNotNull(twins.report("pg_class", "stock").get("fallback_reason"));
      String horizon =
          "SELECT age(datfrozenxid) <= age(?::xid) FROM pg_database WHERE datname = current_database()";
      assertTrue(twins.jtid().is(horizon, start));
      twins.assertAlikeAndSound(
          "parted", "parent", "unlogged", "bare", "empty", "shaped", "materialized", ODD_NAME);
    }
  }

  @Test
  void aToastTableCanBeNamedByItself() {
    Fixture toasted =
        Fixture.of(
            "CREATE TABLE t (id int PRIMARY KEY, big text STORAGE EXTERNAL)",
            "INSERT INTO t SELECT i, repeat('y', 5000) FROM generate_series(1, 300) i",
            thin("t"));
    try (Twins twins = new Twins(toasted)) {
      String toast = Integrity.heaps(twins.jtid(), "t").getLast();
      twins.vacuum("radix", "PARALLEL 2", toast);
      assertEquals(List.of(toast), through("radix", twins));
      twins.assertAlikeAndSound("t");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"radix", "builtin", "roaring"})
  void aTemporaryTableGetsNoWorkers(String store) {
    try (Twins twins = new Twins(ZOO)) {
      twins.run(
          "CREATE TEMP TABLE t (id int PRIMARY KEY, big text STORAGE EXTERNAL)",
          "CREATE INDEX ON t USING hash (id)",
          fill("t"),
          "UPDATE t SET big = repeat('y', 5000) WHERE id % 50 = 0",
          thin("t"));
      twins.allowWorkers().vacuum(store, "PARALLEL 2", "t");
      assertEquals("0", twins.report("t", store).get("workers"));
      String warning = String.join("\n", twins.jtid().takeNotices());
      assertTrue(warning.matches("WARNING: .*\"t\".*parallel.*"), warning);
      twins.assertAlikeAndSound("t");
    }
  }

  @Test
  void readingAheadLeavesATemporaryTableEnoughBuffers() {
    try (Twins twins = new Twins(ZOO)) {
      twins.run(
          "SET temp_buffers = 100",
          "SET maintenance_io_concurrency = 1000",
          "CREATE TEMP TABLE t (id int PRIMARY KEY, pad char(500) DEFAULT '') WITH (fillfactor = 10)",
          fill("t"),
          thin("t"));
      twins.vacuum("radix", "", "t").report("t", "radix");
      twins.assertAlike("t");
    }
  }

  private static List<String> through(String store, Twins twins) {
    return twins
        .jtid()
        .column(
            "SELECT relation::regclass::text FROM jtid.last_vacuum WHERE store = ? ORDER BY 1",
            store);
  }

  private static String fill(String... tables) {
    return forEach("INSERT INTO %s SELECT generate_series(1, 3000);", tables);
  }

  private static String thin(String... tables) {
    return forEach("DELETE FROM %s WHERE hashint4(id) %% 3 = 0;", tables);
  }

  private static String forEach(String statement, String[] tables) {
    return String.join("", List.of(tables).stream().map(statement::formatted).toList());
  }
}
