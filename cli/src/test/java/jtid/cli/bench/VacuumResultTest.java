package jtid.cli.bench;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import jtid.cli.bench.run.Rounds;
import jtid.cli.bench.run.Variant;
import jtid.cli.console.Failure;
import org.junit.jupiter.api.Test;

class VacuumResultTest {
  private static List<VacuumRun> runs(double totalMs, double indexMs, boolean didTheWork) {
    return List.of(
        new VacuumRun(
            Map.of("total_ms", totalMs, "index_vacuum_ms", indexMs, "index_passes", 1.0),
            List.of(),
            didTheWork));
  }

  private static VacuumResult result(boolean radixDidTheWork) {
    return new VacuumResult(
        StandardTables.demo(1000),
        new Variant(Map.of(), Variant.DEFAULT),
        Map.of(
            "stock",
            runs(300, 90, true),
            "builtin",
            runs(200, 100, true),
            "radix",
            runs(150, 25, radixDidTheWork)));
  }

  @Test
  void totalIsAgainstStockAndIndexPhaseAgainstBuiltin() {
    assertEquals(2, result(true).speedup("radix").ratio());
    assertEquals(4, result(true).indexSpeedup("radix").ratio());
  }

  @Test
  void runHandedToStockHasNoRatio() {
    assertFalse(result(false).speedup("radix").isKnown());
    assertFalse(result(false).indexSpeedup("radix").isKnown());
  }

  @Test
  void differingCopyIsNamed() {
    Fingerprint stock = new Fingerprint(Map.of("the rows of t", "(2,7)"));
    new Fingerprint(Map.of("the rows of t", "(2,7)")).requireSameAs(stock, "radix");
    Failure failure =
        assertThrows(
            Failure.class,
            () -> new Fingerprint(Map.of("the rows of t", "(1,5)")).requireSameAs(stock, "radix"));
    assertEquals(
        "the copies differ in the rows of t: (2,7) after stock, (1,5) after radix",
        failure.getMessage());
  }

  @Test
  void everyContestantLeadsARound() {
    assertEquals(List.of("b", "c", "a"), Rounds.order(List.of("a", "b", "c"), 4));
  }
}
