package jtid.cli.compare;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import jtid.cli.measure.Stores;
import jtid.cli.report.Chart;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** An estimate in words, for the store that would vacuum the table soonest. */
record Recommendation(TableEstimate estimate, String store) {
  /** An estimate this close to 1 could fall on either side. */
  private static final double MARGIN = 1.1;

  static Recommendation of(TableEstimate estimate, List<String> stores) {
    Comparator<String> bySpeed =
        Comparator.comparingDouble(store -> estimate.jtid(store, 0).total());
    return new Recommendation(
        estimate, stores.stream().skip(1).min(bySpeed).orElse(Stores.BUILTIN));
  }

  static Section summary(List<Recommendation> recommendations) {
    Section section =
        new Section(
            "Verdicts: the estimated speedup of the whole vacuum",
            "Table",
            "Dead",
            "Store",
            "Alone",
            "With workers",
            "Stock: one pass at",
            "Verdict");
    for (Recommendation recommendation : recommendations) {
      TableEstimate estimate = recommendation.estimate;
      section.row(
          estimate.table().name(),
          Units.count(estimate.deadTids()),
          recommendation.store,
          roughly(recommendation.alone()),
          estimate.workers() == 0 ? Units.UNKNOWN : roughly(recommendation.withWorkers()),
          estimate.onePassMegabytes() + "MB",
          recommendation.word());
    }
    section.note(
        "These are estimates: no vacuum ran. \"With workers\" is a best case, with an idle core for each. \"One pass at\" is a maintenance_work_mem. To time real vacuums, run jtid bench --setup.");
    return section;
  }

  private double alone() {
    return estimate.speedup(store, 0);
  }

  private double withWorkers() {
    return estimate.speedup(store, estimate.workers());
  }

  String word() {
    if (!estimate.needsIndexPass()) {
      return "nothing to gain";
    }
    if (alone() >= MARGIN) {
      return "gain";
    }
    if (withWorkers() >= MARGIN) {
      return "needs workers";
    }
    return withWorkers() <= 1 / MARGIN ? "loss" : "about even";
  }

  String sentence() {
    if (estimate.deadTids() == 0) {
      return "Verdict: nothing to gain. The table has no dead row that a vacuum could remove now.";
    }
    if (!estimate.needsIndexPass()) {
      return "Verdict: nothing to gain. Under 2% of the pages hold dead rows, so a vacuum skips the indexes.";
    }
    String workers =
        estimate.workers() == 0
            ? ""
            : ", and at best %s with %s"
                .formatted(
                    roughly(withWorkers()), Units.count(estimate.workers(), "worker", "workers"));
    int unmeasured = estimate.unmeasuredIndexes();
    return "Verdict: %s. Without workers, the whole VACUUM (JTID %s) would run an estimated %s as fast as stock%s."
            .formatted(word(), store, roughly(alone()), workers)
        + " Stock would make %s now, and one with a maintenance_work_mem of %dMB or more."
            .formatted(
                Units.count(estimate.stockPasses(), "index pass", "index passes"),
                estimate.onePassMegabytes())
        + (unmeasured == 0
            ? ""
            : " The estimate assumes no gain on "
                + Units.count(unmeasured, "unmeasured index.", "unmeasured indexes."));
  }

  Chart phases(List<String> stores) {
    Chart chart =
        new Chart(
            "Estimated time per phase of the whole vacuum, without workers",
            Units::time,
            "heap scan",
            "indexes",
            "heap vacuum",
            "store build and JVM start");
    if (estimate.needsIndexPass()) {
      add(chart, "stock", estimate.stock(0));
      stores.stream()
          .skip(1)
          .forEach(other -> add(chart, "JTID " + other, estimate.jtid(other, 0)));
    }
    return chart;
  }

  /** Adds the table's figures to the record of one of its scans. */
  void addTo(Report.Fields record, String scanStore) {
    boolean baseline = scanStore.equals(Stores.BUILTIN);
    record
        .with("estimated_vacuum_speedup", baseline ? null : estimate.speedup(scanStore, 0))
        .with(
            "estimated_vacuum_speedup_with_workers",
            baseline ? null : estimate.speedup(scanStore, estimate.workers()))
        .with("stock_one_pass_mb", estimate.onePassMegabytes())
        .with("verdict", word());
  }

  private static void add(Chart chart, String label, Estimate.Phases phases) {
    chart.bar(label, phases.heapScan(), phases.indexes(), phases.heapVacuum(), phases.setup());
  }

  /** An estimate deserves one decimal place, or two if that would show as zero. */
  private static String roughly(double ratio) {
    return ratio >= 0.1 ? String.format(Locale.ROOT, "%.1f×", ratio) : Units.ratio(ratio);
  }
}
