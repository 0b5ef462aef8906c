package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import jtid.regress.harness.Command;
import jtid.regress.harness.Integrity;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which code vacuums a table, and whether a JVM starts for it. */
class ChoiceTest {
  private static final String JVM = "SELECT java_version FROM jtid.jvm()";

  @Test
  void withoutTheOptionNothingOfJtidRuns() {
    try (Twin twin = new Twin(Fixture.ORDINARY)) {
      Session session = twin.session();
      session.run(
          "VACUUM t", "VACUUM (ANALYZE, PARALLEL 2) t", "VACUUM (JTID off) t", "VACUUM FULL t");
      assertEquals(
          List.of(), session.rows("SELECT * FROM jtid.last_vacuum WHERE store <> 'stock'"));
      assertNull(session.text(JVM));
      assertFalse(mapsJvm(session));

      session.run("DELETE FROM t WHERE id % 2 = 0", "VACUUM (JTID) t");
      assertNotNull(session.text(JVM));
      assertTrue(mapsJvm(session));
    }
  }

  @ParameterizedTest(name = "jtid.vacuum = {0}, at least {1}: {2}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          radix   | 0   | VACUUM t                | radix   | true
          RADIX   | 0   | VACUUM FREEZE ANALYZE t | radix   | true
          builtin | 0   | VACUUM t                | builtin | false
          radix   | 1GB | VACUUM t                | stock   | false
          radix   | 1GB | VACUUM (JTID) t         | radix   | true
          radix   | 0   | VACUUM (JTID builtin) t | builtin | false
          off     | 0   | VACUUM (JTID 'Radix') t | radix   | true
          """)
  void theSettingGivesTheDefault(
      String setting, String minimum, String statement, String store, boolean startsJvm) {
    try (Twin twin = new Twin(Fixture.ORDINARY)) {
      Session session = twin.session();
      session.run(
          "SET jtid.vacuum = '" + setting + "'",
          "SET jtid.vacuum_min_size = '" + minimum + "'",
          statement);
      Map<String, String> report =
          session.row("SELECT * FROM jtid.last_vacuum WHERE relation = 'public.t'");
      assertEquals(store, report.get("store"));
      assertEquals(store.equals("stock"), report.get("fallback_reason") != null);
      assertEquals(startsJvm, session.text(JVM) != null);
      assertEquals(1, session.number("SELECT vacuum_count FROM pg_stat_user_tables"));
    }
  }

  @Test
  void offOverridesTheSetting() {
    try (Twins twins = new Twins(Fixture.ORDINARY)) {
      twins.jtid().run("SET jtid.vacuum = radix", "SET jtid.vacuum_min_size = 0");
      twins.vacuum("off", "", "t").assertAlike("t");
      assertNull(twins.jtid().text(JVM));
    }
  }

  @Test
  void vacuumdbUsesItThroughSessionPreloading() {
    try (LocalServer server = LocalServer.started("shared_preload_libraries=");
        Session session = server.connect()) {
      session.run(
          "CREATE TABLE big AS SELECT generate_series(1, 50000) id",
          "CREATE TABLE small AS SELECT generate_series(1, 500) id",
          "CREATE INDEX ON big (id); CREATE INDEX ON small (id)",
          "DELETE FROM big WHERE id % 2 = 0; DELETE FROM small WHERE id % 2 = 0");
      session.fails("42601", "VACUUM (JTID) big");
      // The extension isn't created: vacuuming needs only the library.
      session.run(
          "ALTER ROLE postgres SET session_preload_libraries = jtid",
          "ALTER ROLE postgres SET jtid.vacuum = radix",
          "ALTER ROLE postgres SET jtid.vacuum_min_size = '1MB'",
          "ALTER ROLE postgres SET jtid.log_vacuum = on");

      Command.Result result =
          server.tool("vacuumdb", "--analyze", "--parallel=2", "-t", "big", "-t", "small").run();
      assertEquals(0, result.status(), result::err);
      String log = server.log();
      assertTrue(log.contains("finished vacuuming \"postgres.public.big\""), log);
      assertTrue(log.contains("jtid store: radix, 25000 dead TIDs"), log);
      assertTrue(log.contains("leaves \"public.small\" to the stock vacuum"), log);
      assertEquals(
          List.of("1", "1"), session.column("SELECT vacuum_count FROM pg_stat_user_tables"));
      Integrity.install(session);
      Integrity.check(session, "big", "small");
    }
  }

  private static boolean mapsJvm(Session session) {
    return session.is("SELECT pg_read_file('/proc/self/maps') LIKE '%libjvm%'");
  }
}
