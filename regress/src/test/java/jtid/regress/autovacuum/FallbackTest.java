package jtid.regress.autovacuum;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import jtid.regress.fixture.Jars;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever goes wrong in jtid, the stock code vacuums the tables, and the log says why once. */
class FallbackTest {
  @RegisterExtension
  static final ServerFixture fixture =
      Autovacuum.newFixture("jtid.autovacuum=radix", "autovacuum_max_workers=1");

  private static final String SUSPENDED = "autovacuum will not use jtid";

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jtid.libjvm=/no/such/file                   | could not load the JVM library
          jtid.jvm_options=-Xnonsense                 | could not start the JVM
          jtid_fault.leader=index-tid 100 error       | injected fault
          jtid_fault.leader=vacuum-page 100 disk-full   | full disk
          """)
  void anError(String setting, String cause) {
    try (Autovacuum auto = new Autovacuum(fixture, setting)) {
      assertStockTakesOver(auto, cause);
    }
  }

  @Test
  void anErrorInAWorker() {
    try (Autovacuum auto =
        new Autovacuum(
            fixture,
            "jtid.autovacuum_workers=1",
            "jtid_fault.leader=scan-page 1 wait",
            "jtid_fault.worker=scan-page 5 error")) {
      auto.session().run("SELECT pg_advisory_lock(1)");
      assertStockTakesOver(auto, "injected fault");
    }
  }

  @Test
  void aJarOfAnotherBuildUntilTheSettingIsCorrected() {
    String jar = Jars.editedCopy(fixture, (name, bytes) -> bytes.replace("(build ", "(build 0"));
    try (Autovacuum auto = new Autovacuum(fixture, "jtid.jar=" + jar)) {
      assertStockTakesOver(auto, "jar");
      auto.set("jtid.jar=default");
      assertJtidIsBack(auto);
    }
  }

  @Test
  void aStoreThatThrows() {
    try (Autovacuum auto =
        new Autovacuum(
            fixture,
            "jtid.store_jars=" + Jars.faultyStore(fixture),
            "jtid.jvm_options=-Dfault=batch,3,exception")) {
      auto.reconnect();
      auto.set("jtid.autovacuum=faulty");
      assertStockTakesOver(auto, "injected at batch");
    }
  }

  @Test
  void noRoomForTheNoteOfTheAttemptUntilResumed() throws IOException {
    Path directory = fixture.server().dataDirectory().resolve("pg_stat_tmp");
    try (Autovacuum auto = new Autovacuum(fixture)) {
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("r-x------"));
      assertStockTakesOver(auto, "could not write file");
      Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
      assertTrue(auto.session().is("SELECT jtid.resume_autovacuum()"));
      assertJtidIsBack(auto);
    }
  }

  @Test
  void aJvmThatEndsTheWorker() {
    try (Autovacuum auto = new Autovacuum(fixture, "jtid.jvm_options=-Xlog:help")) {
      assertStockTakesOver(auto, "a process was lost");
      assertEquals(1, auto.timesLogged("FATAL:"), auto::log);
    }
  }

  /**
   * The fault stays set, so each further attempt would crash again, which the fixture would see.
   */
  @Test
  void aCrashDoesNotComeBackForADay() throws IOException {
    try (Autovacuum auto = new Autovacuum(fixture, "jtid_fault.leader=indexes-done 1 crash")) {
      auto.createTable("crashing");
      auto.release("crashing");
      fixture.awaitRecovery();
      fixture.server().restart();
      auto.reconnect();
      assertStockTakesOver(auto, "lost at or after postgres.public.crashing");

      auto.set("jtid_fault.leader=default");
      Path directory = fixture.server().dataDirectory().resolve("pg_stat_tmp");
      try (DirectoryStream<Path> notes = Files.newDirectoryStream(directory, "jtid_lost_*")) {
        for (Path note : notes) {
          Files.setLastModifiedTime(note, FileTime.from(Instant.now().minus(Duration.ofHours(25))));
        }
      }
      assertJtidIsBack(auto);
    }
  }

  @Test
  void aTerminatedWorkerIsNoFailure() {
    try (Autovacuum auto = new Autovacuum(fixture, "jtid_fault.leader=indexes-done 1 wait")) {
      Session session = auto.session().run("SELECT pg_advisory_lock(1)");
      auto.createTable("t");
      auto.release("t");
      session.await("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted");
      session.run(
          "SELECT pg_advisory_unlock(1)",
          "DELETE FROM t WHERE id % 4 = 1",
          "SELECT pg_stat_force_next_flush()");
      auto.awaitHistory("t", "radix");
      assertEquals(0, auto.timesLogged(SUSPENDED), auto::log);
    }
  }

  @Test
  void aWayInThatFails() {
    try (Autovacuum auto = new Autovacuum(fixture, "jtid_fault.leader=table-am 1 disk-full")) {
      for (String table : List.of("one", "other")) {
        auto.createTable(table);
        auto.release(table);
        auto.awaitVacuumOf(table);
      }
      assertEquals(List.of(), auto.relationsInHistory());
      assertEquals(1, auto.timesLogged(SUSPENDED), auto::log);
    }
  }

  @Test
  void aDamagedTableDoesNotKeepJtidFromTheOthers() {
    try (Autovacuum auto = new Autovacuum(fixture)) {
      auto.createTable("damaged");
      auto.session()
          .run(
              "UPDATE pg_class SET relfrozenxid = pg_current_xact_id()::xid WHERE relname = 'damaged'");
      auto.release("damaged");
      auto.awaitLogged("ERROR:  found xmin", 2);
      assertJtidIsBack(auto);
      assertEquals(1, auto.timesLogged(SUSPENDED), auto::log);
      auto.session().run("DROP TABLE damaged");
    }
  }

  @Test
  void aVacuumAgainstWraparoundStaysWithStock() {
    try (Autovacuum auto = new Autovacuum(fixture)) {
      auto.session()
          .run(
              "CREATE TABLE old (id int PRIMARY KEY) WITH (autovacuum_freeze_max_age = 100000)",
              "SET synchronous_commit = off",
              "CALL use_transaction_ids(100001)");
      assertEquals(
          "autovacuum to prevent wraparound",
          auto.awaitHistory("old", "stock").get("fallback_reason"));
    }
  }

  /** Both tables are due at once, so one worker meets them. */
  private static void assertStockTakesOver(Autovacuum auto, String cause) {
    List<String> tables = List.of("one", "other");
    tables.forEach(auto::createTable);
    auto.release("one", "other");
    for (String table : tables) {
      String reason = auto.awaitHistory(table, "stock").get("fallback_reason");
      assertTrue(reason.contains(cause), reason);
      assertEquals(0, auto.session().number("SELECT count_items(?::regclass, 'dead')", table));
      assertEquals(
          3000,
          auto.session()
              .number("SELECT count(*) FROM btree_entries(?::regclass)", table + "_pkey"));
    }
    assertEquals(1, auto.timesLogged(SUSPENDED), auto::log);
    assertFalse(auto.log().contains("was not closed") || auto.log().contains("leak"), auto::log);
  }

  private static void assertJtidIsBack(Autovacuum auto) {
    auto.createTable("later");
    auto.release("later");
    auto.awaitHistory("later", "radix");
  }
}
