package jtid.regress.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import jtid.regress.harness.Installation;
import jtid.regress.harness.Session;
import jtid.regress.harness.SuiteDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The SQL objects of 0.1.0, and what users built on them, under this library. */
class UpgradeTest {
  @RegisterExtension static final SuiteDatabase database = new SuiteDatabase();

  /** The extension's functions and columns, with their definitions. */
  private static final String OBJECTS =
      """
      SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'jtid'::regnamespace
      UNION ALL
      SELECT concat_ws(' ', relname, attnum, attname, atttypid::regtype)
      FROM pg_class c JOIN pg_attribute ON attrelid = c.oid WHERE relnamespace = 'jtid'::regnamespace
      ORDER BY 1
      """;

  @Test
  void theReleasedScriptIsUnchanged() throws Exception {
    byte[] script = Files.readAllBytes(Installation.source("sql/jtid--0.1.0.sql"));
    assertEquals(
        "fdac1aa5e867f794d2a29faf986508d32a76ab24579d9643a4465107c783efb4",
        HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(script)));
  }

  @Test
  void everythingWorksBeforeAndAfterTheUpdate() {
    try (Session session = database.connect()) {
      List<String> fresh = session.column(OBJECTS);
      session.run(
          "DROP EXTENSION jtid CASCADE",
          "CREATE EXTENSION jtid VERSION '0.1.0'",
          "CREATE TABLE t (id int PRIMARY KEY)",
          "CREATE VIEW my_vacuums AS SELECT * FROM jtid.last_vacuum",
          "CREATE VIEW my_rows AS SELECT * FROM jtid.last_vacuum_rows()",
          "CREATE VIEW my_comparison AS SELECT * FROM jtid.compare('t', runs => 1)",
          "GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA jtid TO pg_monitor",
          "GRANT SELECT ON jtid.last_vacuum TO pg_monitor");
      String granted =
          """
          SELECT oid::regprocedure::text FROM pg_proc WHERE pronamespace = 'jtid'::regnamespace
          AND has_function_privilege('pg_monitor', oid, 'EXECUTE')
          """;
      List<String> released = session.column(granted);
      useEverything(session);

      session.run("ALTER EXTENSION jtid UPDATE");
      assertTrue(
          session.is(
              "SELECT extversion = jtid.version() FROM pg_extension WHERE extname = 'jtid'"));
      useEverything(session);
      assertEquals(fresh, session.column(OBJECTS));
      assertTrue(session.column(granted).containsAll(released));
      assertTrue(session.column(granted).toString().contains("plan_vacuum"));
      assertTrue(
          session.is("SELECT has_table_privilege('pg_monitor', 'jtid.last_vacuum', 'SELECT')"));
    }
  }

  private static void useEverything(Session session) {
    assertEquals("(20,60)", session.text("SELECT jtid.prepare(10, 2, 3, 1)::text"));
    assertEquals("(50,50)", session.text("SELECT jtid.prepare_random(10, 5, 1)::text"));
    assertEquals(
        "(1,2)", session.text("SELECT jtid.prepare('{\"(1,1)\"}', '{\"(1,1)\",\"(1,2)\"}')::text"));
    assertEquals("(10,60)", session.text("SELECT jtid.prepare(10, 2, 3, 1, 2)::text"));
    assertEquals(10, session.number("SELECT dead_tids FROM jtid.attach_dead_tuples()"));
    assertEquals(10, session.number("SELECT matched FROM jtid.bench()"));
    assertEquals(10, session.number("SELECT count(*) FROM jtid.dead_tuples()"));
    assertEquals(10, session.number("SELECT count(*) FROM jtid.matches()"));
    assertEquals("radix", session.text("SELECT store FROM jtid.stores() WHERE attached"));
    assertEquals("f", session.text("SELECT borrowed FROM jtid.jvm()"));

    session.run("TRUNCATE t", "INSERT INTO t SELECT generate_series(1, 3000)", "DELETE FROM t");
    assertEquals("(3000,3000)", session.text("SELECT jtid.prepare('t_pkey')::text"));
    assertEquals(List.of("3000", "3000"), session.column("SELECT matched FROM my_comparison"));
    session.run("TRUNCATE t", "INSERT INTO t SELECT generate_series(1, 3000)", "DELETE FROM t");
    session.run("SELECT jtid.reset()", "VACUUM (JTID) t");
    for (String view : List.of("jtid.last_vacuum", "my_vacuums", "my_rows")) {
      assertEquals(
          "public.t radix 3000 1 3000 t",
          session.text(
              "SELECT concat_ws(' ', relation, store, dead_tids, index_passes, tuples_removed,"
                  + " wal_bytes > 0) FROM "
                  + view));
    }
  }
}
