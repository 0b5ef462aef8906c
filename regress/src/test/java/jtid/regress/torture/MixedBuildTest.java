package jtid.regress.torture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import jtid.regress.fixture.HeldVacuum;
import jtid.regress.fixture.Jars;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.Point;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Installation;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * The library is replaced under a connection that has loaded it, so that its workers load another.
 * Any worker that goes on to a page fails the vacuum.
 */
class MixedBuildTest {
  @RegisterExtension
  static final ServerFixture fixture = ServerFixture.withFaults("shared_preload_libraries=");

  private Path library;
  private String original;

  @BeforeEach
  void copyTheLibrary() throws IOException {
    library =
        Path.of(
            fixture.server().publish(Installation.path("JTID_FAULT_LIBDIR").resolve("jtid.so")));
    original = Files.readString(library, ISO_8859_1);
  }

  @Test
  void workersOfAnotherBuildDoNothingAndTheLeaderSaysWhy() throws IOException {
    Session session = vacuumAcross(original, edited("[0-9a-f]{16}\0", "0000000000000000\0"));
    List<String> warnings = session.takeNotices();
    assertTrue(warnings.size() > 0, "no warning");
    assertTrue(warnings.getFirst().contains("Another build of jtid"), warnings::toString);
    assertEquals(0, session.number("SELECT max(workers) FROM jtid.last_vacuum"));
  }

  /** The cache has every class but the vector kernel's, so the JVM opens the jar only for those. */
  @Test
  void theVectorKernelOfAnotherBuildIsNotLoaded() throws IOException {
    Path jar = Path.of(fixture.server().publish(Jars.installed("jtid.jar")));
    Files.setLastModifiedTime(jar, Files.getLastModifiedTime(Jars.installed("jtid.jar")));
    Session session =
        fixture.connect(
            "SET jtid.jvm_options = '-Djava.class.path=" + jar + "'",
            "CREATE TABLE u WITH (autovacuum_enabled = off) AS SELECT generate_series(1, 9000) id",
            "CREATE INDEX u_index ON u (hashint4(id))",
            "DELETE FROM u WHERE id % 5 = 0");
    String compare = "SELECT concat_ws(' ', matched, kernel) FROM jtid.compare('u', '{radix}', 1)";
    assertEquals("1800 scalar", session.text(compare));
    String other = Jars.editedCopy(fixture, (_, bytes) -> bytes.replace("(build ", "(build 0"));
    Files.move(Path.of(other), jar, ATOMIC_MOVE);
    session.run("UPDATE pg_class SET reltuples = 1e9 WHERE oid = 'u_index'::regclass");
    assertEquals("1800 scalar", session.text(compare));
  }

  private String edited(String pattern, String replacement) {
    String edited = original.replaceAll(pattern, replacement);
    assertNotEquals(original.hashCode(), edited.hashCode(), pattern);
    return edited;
  }

  private Session vacuumAcross(String leaders, String workers) throws IOException {
    Ledger ledger = Ledger.churned(fixture);
    install(leaders);
    Session session =
        fixture.connect(
            "SET dynamic_library_path = '" + library.getParent() + ":$libdir'",
            "LOAD 'jtid'",
            Point.SCAN_PAGE.set("leader", 1, "wait"),
            Point.SCAN_PAGE.set("worker", 1, "error"));
    install(workers);
    HeldVacuum vacuum =
        new HeldVacuum(fixture, session, "VACUUM (JTID builtin, FREEZE, PARALLEL 2) ledger");
    vacuum.await(HeldVacuum.LEADER);
    // The workers have been launched by now, and have had their chance once they are gone.
    fixture
        .connect()
        .await("SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type ~ 'parallel'");
    vacuum.release();
    vacuum.succeeds();
    Session checker = fixture.connect();
    Ledger.checkClean(checker);
    ledger.checkContents(checker);
    return session;
  }

  private void install(String bytes) throws IOException {
    Path fresh = Files.writeString(library.resolveSibling("fresh"), bytes, ISO_8859_1);
    Files.move(fresh, library, ATOMIC_MOVE);
  }
}
