package jtid.regress.vacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import jtid.regress.harness.LocalServer;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How jtid gets into a vacuum, and what that leaves as it was. */
class HookChainTest {
  /**
   * The executable's kilobytes that are writable, and those that this process has its own copy of.
   */
  private static final String EXECUTABLE =
      """
      SELECT sum(m[2]::int) FILTER (WHERE m[1] ~ 'w') AS writable,
        sum(m[3]::int) FILTER (WHERE m[1] !~ 'w') AS read_only_but_changed
      FROM regexp_matches(pg_read_file('/proc/self/smaps'),
        ' ([-r][-w][-x])p [^\\n]*/postgres\\nSize: +(\\d+) kB\\n(?:[^P][^\\n]*\\n|P(?!rivate_Dirty)[^\\n]*\\n){0,8}Private_Dirty: +(\\d+)',
        'g') m
      """;

  @ParameterizedTest(name = "shared: {0}; session: {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pg_stat_statements      | jtid
          pg_stat_statements,jtid | ''
          jtid,pg_stat_statements | ''
          """)
  void anotherHookSeesTheVacuumWhateverTheOrder(String shared, String perSession) {
    try (LocalServer server =
            LocalServer.started(
                "shared_preload_libraries=" + shared, "session_preload_libraries=" + perSession);
        Session session = server.connect()) {
      session.run(
          "CREATE EXTENSION jtid; CREATE EXTENSION pg_stat_statements",
          "CREATE TABLE t AS SELECT generate_series(1, 1000) id",
          "CREATE INDEX ON t (id); DELETE FROM t WHERE id % 2 = 0",
          "VACUUM (JTID builtin) t");
      assertEquals(500, session.number("SELECT dead_tids FROM jtid.last_vacuum"));
      assertEquals(
          List.of("VACUUM (JTID builtin) t"),
          session.column(
              "SELECT query FROM pg_stat_statements WHERE query ~ '^VACUUM' AND wal_bytes > 0"));
    }
  }

  @Test
  void onlyAProcessThatAsksIsChangedAndItsConstantsStayReadOnly() {
    try (Twin twin = new Twin(Fixture.ORDINARY)) {
      Session session = twin.session();
      var untouched = session.row(EXECUTABLE);
      assertEquals(untouched, session.run("VACUUM t", "VACUUM (JTID off) t").row(EXECUTABLE));
      var changed = session.run("VACUUM (JTID builtin) t").row(EXECUTABLE);
      assertEquals(untouched.get("writable"), changed.get("writable"));
      assertNotEquals(untouched.get("read_only_but_changed"), changed.get("read_only_but_changed"));
    }
  }

  @Test
  void aFailureToGetInIsAnErrorAndStockStillWorks() {
    try (Twin twin = new Twin(Fixture.ORDINARY)) {
      Session session = twin.session().run("SET jtid_fault.leader = 'table-am 1 error'");
      assertTrue(session.fails("P0001", "VACUUM (JTID) t").primary().contains("table-am"));
      session.run("VACUUM t", "VACUUM (JTID, PROCESS_TOAST off) t");
      assertEquals("0", session.text("SELECT dead_tids FROM jtid.last_vacuum"));
    }
  }

  @Test
  void theOptionIsForgottenAfterAnError() {
    try (Twin twin = new Twin(Fixture.ORDINARY)) {
      Session session = twin.session().run("VACUUM (JTID builtin) pg_am");
      session.fails("42P01", "VACUUM (JTID builtin) missing");
      session.run("VACUUM t");
      assertEquals(
          List.of("pg_catalog.pg_am"), session.column("SELECT relation FROM jtid.last_vacuum"));
    }
  }
}
