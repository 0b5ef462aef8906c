package jtid.jmh;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmh.annotations.Param;

class WorkloadTest {
  static String[] patterns() throws NoSuchFieldException {
    return PatternBenchmark.class.getField("pattern").getAnnotation(Param.class).value();
  }

  @ParameterizedTest
  @MethodSource("patterns")
  void everyKernelGivesThePatternsAnswers(String pattern) {
    Workload workload = new Workload(pattern, 0.002);
    try (RadixImage image = new RadixImage(workload)) {
      for (boolean shuffled : new boolean[] {false, true}) {
        long dead =
            Arrays.stream(workload.probes(20_011, shuffled)).filter(workload::isDead).count();
        Probes probes = new Probes(workload, 20_011, shuffled);
        for (String kernel : List.of("shipped", "scalar", "vector")) {
          probes.verify(image.kernel(kernel));
          assertEquals(dead, probes.run(image.kernel(kernel)), kernel);
        }
      }
    }
  }

  @Test
  void aWrongAnswerFailsTheBenchmark() {
    Probes probes = new Probes(new Workload("even", 0.001), 1000, true);
    assertThrows(IllegalStateException.class, () -> probes.verify((tids, count, results) -> 0));
  }
}
