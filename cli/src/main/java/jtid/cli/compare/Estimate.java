package jtid.cli.compare;

import static jtid.cli.compare.HeapPlan.AUTO;
import static jtid.cli.compare.HeapPlan.STOCK;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import jtid.cli.compare.Conditions.Change;
import jtid.cli.measure.Speedup;
import jtid.cli.report.Report;
import jtid.cli.report.Units;

/** The estimate for one VACUUM statement: of a table with its TOAST table, or of partitions. */
public final class Estimate {
  /** How far off a speedup may be, either way. So no less than this is called a gain. */
  static final double SPEEDUP_ERROR = 1.25;

  /** A time depends on the machine more than a ratio of two does. */
  private static final double TIME_ERROR = 1.5;

  /** Within this of stock, a vacuum is neither faster nor slower. */
  private static final double TIE = 1.1;

  final List<HeapPlan> heaps;
  final Conditions conditions;

  Estimate(List<HeapPlan> heaps, Conditions conditions) {
    this.heaps = List.copyOf(heaps);
    this.conditions = conditions;
  }

  Estimate with(Change change) {
    return new Estimate(heaps, conditions.with(change));
  }

  /** For stock, auto or a store. */
  Cost cost(String asked) {
    return heaps.stream()
        .map(heap -> CostModel.of(heap, conditions, asked))
        .reduce(Cost.NONE, Cost::plus);
  }

  double ratio(String asked) {
    return cost(STOCK).total() / cost(asked).total();
  }

  public double stockMs() {
    return cost(STOCK).total();
  }

  /** Of auto. The range allows for the model's error, and for a slower disk than was assumed. */
  public Speedup speedup() {
    if (choices().equals(STOCK)) {
      return new Speedup(1, 1, 1);
    }
    double ratio = ratio(AUTO);
    double onSlowDisk = with(Change.SLOW_DISK).ratio(AUTO);
    return new Speedup(
        ratio,
        Math.min(ratio / SPEEDUP_ERROR, onSlowDisk),
        Math.max(ratio * SPEEDUP_ERROR, onSlowDisk));
  }

  /** What auto would choose, such as "radix" or "builtin+stock". */
  public String choices() {
    return heaps.stream()
        .map(heap -> heap.runs(AUTO))
        .distinct()
        .sorted()
        .collect(Collectors.joining("+"));
  }

  public boolean promisesGain() {
    return speedup().min() > 1;
  }

  public String verdict() {
    if (choices().equals(STOCK)) {
      return "nothing to gain";
    }
    if (promisesGain()) {
      return with(Change.NO_WORKERS).ratio(AUTO) >= TIE ? "gain" : "needs workers";
    }
    return ratio(AUTO) <= 1 / TIE ? "loss" : "about even";
  }

  String limit() {
    return cost(STOCK).limit().words;
  }

  double deadTids() {
    return figures("dead_tids").sum();
  }

  long stockPasses() {
    return (long) figures("stock_index_passes").max().orElse(0);
  }

  long onePassMegabytes() {
    return heaps.stream().mapToLong(HeapPlan::onePassMegabytes).max().orElse(1);
  }

  long workers() {
    return (long) DoubleStream.concat(figures("workers"), figures("index_workers")).max().orElse(0);
  }

  long unmeasuredIndexes() {
    return heaps.stream()
        .flatMap(heap -> heap.indexes().stream())
        .filter(index -> index.scans().isEmpty())
        .count();
  }

  /** For example "1.2 s (0.80–2.5)". */
  String timeCell(String asked) {
    double ms = cost(asked).total();
    double unit = ms >= 1000 ? 1000 : 1;
    return "%s %s (%s–%s)"
        .formatted(
            twoDigits(ms / unit),
            unit == 1 ? "ms" : "s",
            twoDigits(leastMs(asked) / unit),
            twoDigits(mostMs(asked) / unit));
  }

  /** For example "1.5× (1.2–1.9)". */
  public String speedupCell() {
    Speedup speedup = speedup();
    return roughly(speedup.ratio())
        + (speedup.min() < speedup.max()
            ? String.format(Locale.ROOT, " (%.1f–%.1f)", speedup.min(), speedup.max())
            : "");
  }

  public void addTo(Report.Fields record) {
    for (String asked : List.of(STOCK, AUTO)) {
      record
          .with("estimated_" + asked + "_ms", cost(asked).total())
          .with("estimated_" + asked + "_min_ms", leastMs(asked))
          .with("estimated_" + asked + "_max_ms", mostMs(asked));
    }
    speedup().addTo(record, "estimated_auto_speedup");
    record
        .with("auto_store", choices())
        .with("limited_by", limit())
        .with("stock_index_passes", stockPasses());
  }

  static String roughly(double ratio) {
    return String.format(Locale.ROOT, "%.1f×", ratio);
  }

  private double leastMs(String asked) {
    return cost(asked).total() / TIME_ERROR;
  }

  private double mostMs(String asked) {
    return with(Change.SLOW_DISK).cost(asked).total() * TIME_ERROR;
  }

  private static String twoDigits(double value) {
    return value < 9.95 ? String.format(Locale.ROOT, "%.1f", value) : Units.count(value);
  }

  private DoubleStream figures(String column) {
    return heaps.stream().mapToDouble(heap -> heap.figure(column));
  }
}
