package jtid.jmh;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import jtid.store.Memory;
import jtid.store.TidStore;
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
  void theStoreGivesThePatternsAnswers(String pattern) {
    Workload workload = new Workload(pattern, 0.002);
    try (TidStore store = workload.build(Workload.provider("radix"), Memory.offHeap())) {
      for (boolean shuffled : new boolean[] {false, true}) {
        long dead =
            Arrays.stream(workload.probes(20_011, shuffled)).filter(workload::isDead).count();
        Probes probes = new Probes(workload, 20_011, shuffled);
        probes.verify(store);
        assertEquals(dead, probes.run(store));
      }
    }
  }

  @Test
  void aWrongAnswerFailsTheBenchmark() {
    Probes probes = new Probes(new Workload("even", 0.001), 1000, true);
    assertThrows(IllegalStateException.class, () -> probes.verify((tids, count, results) -> 0));
  }
}
