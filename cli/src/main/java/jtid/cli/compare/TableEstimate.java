package jtid.cli.compare;

import java.util.List;
import java.util.function.Function;
import jtid.cli.compare.Estimate.Phases;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Stores;

/**
 * The estimate for one VACUUM of a table, which does its heap and then its TOAST table.
 *
 * @param heaps those that were measured; only the first pays for the JVM's start
 */
record TableEstimate(Table table, List<Estimate> heaps) {
  List<IndexScan> scans() {
    return heaps.stream().flatMap(heap -> heap.scans().stream()).toList();
  }

  double deadTids() {
    return heaps.stream().mapToDouble(Estimate::deadTids).sum();
  }

  boolean needsIndexPass() {
    return heaps.stream().anyMatch(Estimate::needsIndexPass);
  }

  long stockPasses() {
    return heaps.stream().mapToLong(heap -> heap.passes(Stores.BUILTIN)).max().orElse(1);
  }

  long onePassMegabytes() {
    return heaps.stream().mapToLong(Estimate::onePassMegabytes).max().orElse(1);
  }

  int workers() {
    return heaps.stream().mapToInt(Estimate::workers).max().orElse(0);
  }

  int unmeasuredIndexes() {
    return table.heaps().stream().mapToInt(Target::indexCount).sum()
        - heaps.stream().mapToInt(Estimate::measuredIndexes).sum();
  }

  Phases stock(int workers) {
    return sum(heap -> heap.stock(Math.min(workers, heap.workers())));
  }

  Phases jtid(String store, int workers) {
    return sum(heap -> heap.jtid(store, Math.min(workers, heap.workers())));
  }

  /** Stock's time over jtid's with this many workers on both sides; NaN if no store has work. */
  double speedup(String store, int workers) {
    return needsIndexPass() ? stock(workers).total() / jtid(store, workers).total() : Double.NaN;
  }

  private Phases sum(Function<Estimate, Phases> phasesOf) {
    Phases sum = new Phases(0, 0, 0, 0);
    for (Estimate heap : heaps) {
      Phases phases = phasesOf.apply(heap);
      boolean bypassed = !heap.needsIndexPass();
      sum =
          new Phases(
              sum.heapScan() + phases.heapScan(),
              sum.indexes() + (bypassed ? 0 : phases.indexes()),
              sum.heapVacuum() + (bypassed ? 0 : phases.heapVacuum()),
              sum.setup() + phases.setup());
    }
    return sum;
  }
}
