package jtid.cli.compare;

import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;

/**
 * A vacuum's estimated milliseconds.
 *
 * @param heapMs both heap phases
 * @param causes the work behind them, before workers or the WAL writer take a share of it
 */
record Cost(
    double heapMs, double indexMs, double jvmMs, double sleepMs, Map<Limit, Double> causes) {
  static final Cost NONE = new Cost(0, 0, 0, 0, Map.of(Limit.PRUNING, 0.0));

  enum Limit {
    WAL("WAL"),
    /** Of pages that aren't in shared buffers, and writing those back that change. */
    READS("reads"),
    /** The first pass over the indexes. */
    LOOKUPS("lookups"),
    /** Every further pass. */
    MEMORY("memory"),
    COST_DELAY("cost delay"),
    /** What the CPU does on heap pages, freezing included. */
    PRUNING("pruning");

    final String words;

    Limit(String words) {
      this.words = words;
    }
  }

  double total() {
    return heapMs + indexMs + jvmMs + sleepMs;
  }

  Limit limit() {
    return Collections.max(causes.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  Cost plus(Cost other) {
    Map<Limit, Double> sums = new EnumMap<>(causes);
    other.causes.forEach((limit, ms) -> sums.merge(limit, ms, Double::sum));
    return new Cost(
        heapMs + other.heapMs,
        indexMs + other.indexMs,
        jvmMs + other.jvmMs,
        sleepMs + other.sleepMs,
        sums);
  }
}
