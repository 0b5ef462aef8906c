package jtid.regress.torture;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jtid.regress.fixture.Jars;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Installation;
import jtid.regress.harness.Session;
import jtid.regress.harness.SqlError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A wrong library or jar is an error that names the setting to fix. */
class BadSetupTest {
  @RegisterExtension static final ServerFixture fixture = ServerFixture.release();

  @ParameterizedTest
  @ValueSource(strings = {"jtid.libjvm", "jtid.jar"})
  void aMissingFileCanBeCorrectedInTheSameConnection(String setting) {
    Ledger ledger = Ledger.churned(fixture);
    Session session = fixture.connect("SET " + setting + " = '/no/such/file'");
    SqlError error = session.fails("58P01", "VACUUM (JTID, PARALLEL 1) ledger");
    assertTrue(error.primary().contains("/no/such/file"), error::getMessage);
    assertTrue(error.hint().contains(setting), error::getMessage);
    ledger.checkSurvived(session.run("RESET " + setting));
  }

  @ParameterizedTest
  @ValueSource(strings = {"jtid.libjvm", "jtid.jar"})
  void aFileOfAnotherKind(String setting) {
    refused(setting, Installation.directory("--pkglibdir").resolve("plpgsql.so").toString());
  }

  @Test
  void aJarOfAnotherVersion() {
    String version = fixture.connect().text("SELECT jtid.version()");
    String other = version.replaceAll("\\d", "9");
    String jar = Jars.editedCopy(fixture, (name, bytes) -> bytes.replace(version, other));
    String message = refused("jtid.jar", jar).primary();
    assertTrue(message.contains(version) && message.contains(other), message);
  }

  @Test
  void aJarOfAnotherBuildOfThisVersion() {
    String jar = Jars.editedCopy(fixture, (name, bytes) -> bytes.replace("(build ", "(build 0"));
    String message = refused("jtid.jar", jar).primary();
    assertTrue(message.contains("(build 0"), message);
  }

  @Test
  void aJarThatLacksAMethod() {
    refused(
        "jtid.jar", Jars.editedCopy(fixture, (name, bytes) -> bytes.replace("rewind", "unwind")));
  }

  @Test
  void aJvmThatStartsButCanLoadNothing() {
    SqlError error = refused("jtid.jvm_options", "-XX:MaxMetaspaceSize=1k");
    assertEquals("out of memory in Java", error.primary());
  }

  private static SqlError refused(String setting, String value) {
    Session bystander =
        fixture.connect(
            "CREATE TABLE t AS SELECT generate_series(1, 5000) id",
            "CREATE INDEX ON t (id)",
            "DELETE FROM t WHERE id % 2 = 0");
    Session session = fixture.connect();
    session.rows("SELECT set_config(?, ?, false)", setting, value);
    String vacuum = "VACUUM (JTID, PARALLEL 1) t";
    SqlError error = assertThrows(SqlError.class, () -> session.run(vacuum));
    assertTrue(error.hint().contains(setting), error::getMessage);
    assertThrows(SqlError.class, () -> session.run(vacuum));
    assertEquals(2500, bystander.run(vacuum).number("SELECT dead_tids FROM jtid.last_vacuum"));
    return error;
  }
}
