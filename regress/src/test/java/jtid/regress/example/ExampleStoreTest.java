package jtid.regress.example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import jtid.regress.harness.Installation;
import jtid.regress.harness.Integrity;
import jtid.regress.harness.Session;
import jtid.regress.harness.SuiteDatabase;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The store of examples/custom-store, loaded from its own jar. */
class ExampleStoreTest {
  @RegisterExtension static final SuiteDatabase database = new SuiteDatabase();

  private static String jar;

  @BeforeAll
  static void publishJar() {
    jar = database.server().publish(Installation.source("build/sorted-longs.jar"));
  }

  private static Session connectWithJar() {
    Session session = database.connect();
    session.text("SELECT set_config('jtid.store_jars', ?, false)", jar);
    return session;
  }

  /** Makes a table of 30,000 rows with two indexes, and deletes every third row. */
  private static void createChurnedTable(Session session, String table) {
    session.run(
        "CREATE TABLE " + table + " AS SELECT i, md5(i::text) FROM generate_series(1, 30000) i",
        "CREATE INDEX ON " + table + " (i)",
        "CREATE INDEX ON " + table + " (md5)",
        "DELETE FROM " + table + " WHERE i % 3 = 0");
  }

  @Test
  void isKnownOnlyWhereItsJarIsNamed() {
    String language = "SELECT lower(language) FROM jtid.stores() WHERE store = 'sorted_longs'";
    try (Session with = connectWithJar();
        Session without = database.connect()) {
      assertEquals(List.of("java"), with.column(language));
      assertEquals(List.of(), without.column(language));
    }
  }

  @Test
  void attachesAndBenches() {
    try (Session session = connectWithJar()) {
      session.run("SELECT jtid.prepare(1000, 10, 20, 1, 2)", "SELECT jtid.attach_dead_tuples()");
      assertEquals(
          5000, session.number("SELECT dead_tids FROM jtid.attach_dead_tuples('sorted_longs')"));
      assertEquals(
          Map.of("lookups", "200000", "matched", "5000"),
          session.row("SELECT lookups, matched FROM jtid.bench('sorted_longs')"));
      assertEquals(
          session.column("SELECT jtid.dead_tuples('radix')"),
          session.column("SELECT jtid.dead_tuples('sorted_longs')"));
    }
  }

  @Test
  void comparesOnARealTable() {
    try (Session session = connectWithJar()) {
      createChurnedTable(session, "compared");
      assertEquals(
          List.of("10000 by page batch", "10000 by page batch"),
          session.column(
              """
              SELECT matched || ' by ' || lookup_path
              FROM jtid.compare('compared', '{builtin,sorted_longs}', 1)
              WHERE store = 'sorted_longs'
              """));
    }
  }

  @Test
  void vacuums() {
    try (Session session = connectWithJar()) {
      createChurnedTable(session, "vacuumed");
      session.run("VACUUM (JTID sorted_longs) vacuumed");
      assertEquals(
          Map.of("store", "sorted_longs", "dead_tids", "10000"),
          session.row(
              "SELECT store, dead_tids FROM jtid.last_vacuum WHERE relation = 'public.vacuumed'"));
      assertEquals(20_000, session.number("SELECT count(*) FROM vacuumed"));
      Integrity.checkTable(session, "vacuumed");
    }
  }
}
