package jtid.cli.bench.vacuum;

import static jtid.cli.bench.vacuum.Contestant.AUTO;
import static jtid.cli.bench.vacuum.Contestant.BUILTIN;
import static jtid.cli.bench.vacuum.Contestant.RADIX;
import static jtid.cli.bench.vacuum.Contestant.STOCK;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import java.util.Set;
import jtid.cli.bench.run.Rounds;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.tables.ProductionTables;
import jtid.cli.console.Failure;
import org.junit.jupiter.api.Test;

class VacuumResultTest {
  private static VacuumRun run(double totalMs, double indexMs, String ran) {
    return new VacuumRun(
        Map.of("total_ms", totalMs, "index_vacuum_ms", indexMs, "index_passes", 1.0),
        Set.of(ran),
        List.of(),
        Map.of());
  }

  private static VacuumResult result(String ranForRadix) {
    return new VacuumResult(
        ProductionTables.demo(1000),
        new Variant(Map.of(), Variant.DEFAULT),
        Map.of(
            STOCK, List.of(run(300, 90, "stock")),
            BUILTIN, List.of(run(200, 100, "builtin")),
            RADIX, List.of(run(150, 25, ranForRadix)),
            AUTO, List.of(run(600, 90, "stock"))));
  }

  @Test
  void totalIsAgainstStockAndIndexPhaseAgainstBuiltin() {
    assertEquals(2, result("radix").speedup(RADIX).ratio());
    assertEquals(4, result("radix").indexSpeedup(RADIX).ratio());
    assertEquals(RADIX, result("radix").bestAlternativeToAuto());
  }

  @Test
  void runHandedToStockCountsOnlyForAuto() {
    assertFalse(result("stock").speedup(RADIX).isKnown());
    assertFalse(result("stock").indexSpeedup(RADIX).isKnown());
    assertEquals(BUILTIN, result("stock").bestAlternativeToAuto());
    assertEquals(0.5, result("stock").speedup(AUTO).ratio());
  }

  @Test
  void timesOfTablesAddUpAndPassesDoNot() {
    VacuumRun sum =
        VacuumRun.sumOf(Map.of("a", run(1, 1, "radix"), "b", run(2, Double.NaN, "stock")));
    assertEquals(
        Map.of("total_ms", 3.0, "index_vacuum_ms", 1.0, "index_passes", 1.0), sum.figures());
    assertEquals(Set.of("radix", "stock"), sum.ran());
  }

  @Test
  void onlyStockTakesItsPhasesFromTheSampledRun() {
    VacuumRun stock = VacuumRun.sumOf(Map.of("t", run(100, Double.NaN, "stock")));
    stock.splitIntoPhasesLike(run(400, 100, "stock"));
    assertEquals(25, stock.figure("index_vacuum_ms"));
    VacuumRun radix = VacuumRun.sumOf(Map.of("t", run(100, 70, "radix")));
    radix.splitIntoPhasesLike(run(400, 100, "radix"));
    assertEquals(70, radix.figure("index_vacuum_ms"));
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
