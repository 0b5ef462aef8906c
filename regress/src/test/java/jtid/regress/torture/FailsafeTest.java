package jtid.regress.torture;

import java.io.IOException;
import java.util.List;
import jtid.regress.fixture.ServerFixture;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The specs about the wraparound failsafe. Each needs a new server: one whose transaction IDs stay
 * below 131072 starts no autovacuum against wraparound until the spec's own VACUUM has ended.
 */
class FailsafeTest {
  @RegisterExtension
  final ServerFixture fixture =
      ServerFixture.withFaults("autovacuum_freeze_max_age=100000", "vacuum_failsafe_age=0").once();

  static List<Arguments> specs() throws IOException {
    return IsolationTest.specs(true);
  }

  @ParameterizedTest(name = "{0}, {1} workers")
  @MethodSource("specs")
  void givesTheExpectedOutput(String spec, int workers) throws IOException {
    IsolationTest.run(fixture, spec, workers);
  }
}
