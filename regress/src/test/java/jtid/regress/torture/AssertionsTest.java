package jtid.regress.torture;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import jtid.regress.fixture.Jars;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Session;
import jtid.regress.harness.SqlError;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The assertions are live in the library that the vacuum tests run on, whatever the server. */
class AssertionsTest {
  @RegisterExtension final ServerFixture fixture = ServerFixture.withFaults().once();

  @ParameterizedTest(name = "jtid.parallel_btree = {0}")
  @ValueSource(strings = {"off", "on"})
  void aWrongBatchedAnswerIsCaughtBeforeItIsUsed(String parallelBtree) {
    Session session = Jars.connectWithFaultyStore(fixture, "batch,1,silence", "");
    session.run(
        "CREATE TABLE t AS SELECT generate_series(1, 2000) id",
        "CREATE INDEX ON t (id)",
        "DELETE FROM t WHERE id % 2 = 0",
        "SET jtid.parallel_btree = " + parallelBtree);
    assertThrows(SqlError.class, () -> session.run("VACUUM (JTID faulty, PARALLEL 0) t"));
    fixture.awaitRecovery();
    String log = fixture.server().log();
    assertTrue(log.contains("TRAP: failed Assert(\"dead == jtid_store_contains"), log);
  }
}
