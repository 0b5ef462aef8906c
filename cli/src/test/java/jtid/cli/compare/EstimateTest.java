package jtid.cli.compare;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import jtid.cli.connect.Row;
import jtid.cli.measure.IndexScan;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.TypeConversionException;

class EstimateTest {
  private static final Estimate.Conditions SERVER =
      new Estimate.Conditions(100, 1, 1024, Set.of("builtin"));
  private static final Target.Index INDEX = new Target.Index(1, "public.i", 1000, false);

  /** A table of 10,000 pages whose heap scan takes 1,000 ms. */
  private static IndexScan scan(String store, double scanMs, int passes, long deadBlocks) {
    Map<String, Object> row =
        new HashMap<>(
            Map.of(
                "index_name",
                INDEX.name(),
                "store",
                store,
                "scan_ms",
                scanMs,
                "index_passes",
                passes,
                "build_ms",
                0.0));
    row.putAll(
        Map.of(
            "heap_scan_ms",
            1000.0,
            "heap_blocks",
            10_000,
            "dead_blocks",
            deadBlocks,
            "dead_tids",
            deadBlocks,
            "matched",
            deadBlocks,
            "memory_bytes",
            15 << 20));
    return new IndexScan(new Row(row));
  }

  private static TableEstimate estimate(int stockPasses, long deadBlocks, int otherIndexes) {
    Target target =
        new Target(
            "public.t", 10_000, 8192, List.of(INDEX), 1 + otherIndexes, 1000L * (1 + otherIndexes));
    List<IndexScan> scans =
        List.of(scan("builtin", 1000, stockPasses, deadBlocks), scan("radix", 250, 1, deadBlocks));
    return new TableEstimate(
        new Table(List.of(target)), List.of(new Estimate(target, scans, SERVER)));
  }

  @Test
  void wholeVacuumGainsLessThanItsScan() {
    TableEstimate estimate = estimate(1, 5000, 0);
    assertEquals(
        (1000 + 1100 + 125) / (1000 + 350 + 125 + 100.0), estimate.speedup("radix", 0), 1e-9);
    assertEquals(
        (1000 + 1100 + 125) / (500 + 350 + 62.5 + 100), estimate.speedup("radix", 1), 1e-9);
    assertEquals(16, estimate.onePassMegabytes());
    assertEquals("gain", new Recommendation(estimate, "radix").word());
  }

  @Test
  void toastIsAddedToATableWhoseOwnIndexesAreBypassed() {
    Estimate main = estimate(1, 10, 0).heaps().getFirst();
    Estimate toast =
        new Estimate(main.target(), estimate(1, 5000, 0).scans(), SERVER.withRunningJvm());
    TableEstimate both =
        new TableEstimate(new Table(List.of(main.target(), toast.target())), List.of(main, toast));
    assertEquals(5010, both.deadTids());
    assertEquals((2000 + 1100 + 125) / (2000 + 350 + 125 + 100.0), both.speedup("radix", 0), 1e-9);
  }

  @Test
  void extraPassesCountAgainstStock() {
    assertEquals(3100, estimate(3, 5000, 0).stock(0).indexes(), 1e-9);
  }

  @Test
  void unmeasuredIndexesDiluteTheGain() {
    TableEstimate estimate = estimate(1, 5000, 9);
    assertEquals(11_000, estimate.stock(0).indexes(), 1e-9);
    assertEquals(10_250, estimate.jtid("radix", 0).indexes(), 1e-9);
    assertTrue(new Recommendation(estimate, "radix").sentence().contains("9 unmeasured indexes"));
  }

  @Test
  void bypassedIndexesLeaveNothingToGain() {
    for (long deadBlocks : List.of(0L, 199L)) {
      TableEstimate estimate = estimate(1, deadBlocks, 0);
      assertTrue(Double.isNaN(estimate.speedup("radix", 0)));
      assertEquals("nothing to gain", new Recommendation(estimate, "radix").word());
    }
  }

  @Test
  void timesHaveUnits() {
    TimeSpan span = new TimeSpan();
    assertEquals(
        List.of(500L, 1500L, 600_000L, 30_000L, 0L),
        Stream.of("500ms", "1.5s", "10 min", "30", "0")
            .map(text -> span.convert(text).toMillis())
            .toList());
    assertThrows(TypeConversionException.class, () -> span.convert("-1s"));
  }
}
