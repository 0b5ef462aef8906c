package jtid.regress.torture;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import jtid.regress.fixture.Ledger;
import jtid.regress.fixture.ServerFixture;
import jtid.regress.harness.Command;
import jtid.regress.harness.Installation;
import jtid.regress.harness.Session;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs regress/specs, or those that -Djtid.spec matches, alone and with workers. The output stays
 * in regress/target/isolation.
 */
class IsolationTest {
  @RegisterExtension static final ServerFixture fixture = ServerFixture.withFaults();

  static List<Arguments> specs() throws IOException {
    return specs(false);
  }

  static List<Arguments> specs(boolean failsafe) throws IOException {
    try (Stream<Path> files = Files.list(Installation.source("regress/specs"))) {
      return files
          .map(file -> file.getFileName().toString().replace(".spec", ""))
          .filter(spec -> spec.startsWith("failsafe") == failsafe)
          .filter(spec -> spec.matches(System.getProperty("jtid.spec", ".*")))
          .sorted()
          .flatMap(spec -> Stream.of(Arguments.of(spec, 0), Arguments.of(spec, 2)))
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}, {1} workers")
  @MethodSource("specs")
  void givesTheExpectedOutput(String spec, int workers) throws IOException {
    run(fixture, spec, workers);
  }

  static void run(ServerFixture fixture, String spec, int workers) throws IOException {
    Path output = Files.createDirectories(Installation.source("regress/target/isolation"));
    Path diffs = output.resolve("regression.diffs");
    Command.Result result =
        fixture
            .server()
            .tool(
                Installation.path("JTID_ISOLATION_REGRESS").toString(),
                "--bindir=" + Installation.path("JTID_PG_BINDIR"),
                "--inputdir=" + Installation.source("regress"),
                "--outputdir=" + output,
                "--use-existing",
                "--dbname=postgres",
                spec)
            .env("PGOPTIONS", "-c max_parallel_maintenance_workers=" + workers)
            .run();
    String differences = Files.exists(diffs) ? Files.readString(diffs) : "";
    assertEquals(0, result.status(), result.out() + result.err() + differences);
    Session session = fixture.connect();
    session.await("SELECT count(*) = 0 FROM pg_stat_activity WHERE backend_type ~ 'autovacuum'");
    Ledger.checkSound(session, "ledger");
    Ledger.finishTheJob(session);
  }
}
