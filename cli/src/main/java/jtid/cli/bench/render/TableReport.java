package jtid.cli.bench.render;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.tables.BuiltTables;
import jtid.cli.bench.tables.Table;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.bench.vacuum.Contestant;
import jtid.cli.bench.vacuum.IndexScans;
import jtid.cli.bench.vacuum.VacuumResult;
import jtid.cli.bench.vacuum.VacuumRun;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Stores;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** Presents each table's results as they arrive, and all of them side by side at the end. */
public final class TableReport {
  private static final List<String> FIGURES =
      List.of(
          "dead_tids",
          "memory_bytes",
          "spilled_bytes",
          "index_passes",
          "workers",
          "wal_bytes",
          "jvm_start_ms",
          "heap_scan_ms",
          "index_vacuum_ms",
          "heap_vacuum_ms",
          "finish_ms",
          VacuumRun.TOTAL,
          "updates_per_second");

  /** These follow the speedups, so that older columns keep their places. */
  private static final List<String> FURTHER_FIGURES =
      List.of(
          "tuples_removed",
          "disk_ms",
          "cpu_ms",
          "read_mb_per_second",
          "write_mb_per_second",
          "pgbench_transactions",
          "pgbench_median_ms",
          "pgbench_p99_ms");

  private record Group(TableWorkload.Kind kind, Variant variant) {}

  private final Recorder recorder;
  private final Map<Variant, List<IndexScans>> scans = new LinkedHashMap<>();
  private final Map<Group, List<VacuumResult>> vacuums = new LinkedHashMap<>();

  public TableReport(Recorder recorder) {
    this.recorder = recorder;
  }

  /** The builds are compared over all the rounds, and the stores within the last. */
  public void add(List<IndexScans> rounds, Variant variant, BuiltTables built, String buffers) {
    IndexScans result = rounds.getLast();
    if (result.scans().isEmpty()) {
      return;
    }
    String name = result.workload().name();
    for (String store : result.stores()) {
      recorder
          .builds()
          .add(name + ", scan", variant, store, Samples.of(rounds, round -> round.totalMs(store)));
    }
    scans.computeIfAbsent(variant, _ -> new ArrayList<>()).add(result);
    result
        .scans()
        .forEach(scan -> recorder.record(name, Part.SCAN, variant).withAll(scan.row().columns()));
    recorder.show(
        IndexScan.section(
            variant.titled(name + ", index scans") + sizes(built, buffers), result.scans()));
  }

  public void add(VacuumResult result, BuiltTables built, String buffers) {
    TableWorkload workload = result.workload();
    vacuums
        .computeIfAbsent(new Group(workload.kind(), result.variant()), _ -> new ArrayList<>())
        .add(result);
    for (Contestant contestant : result.contestants()) {
      record(result, contestant);
      if (result.counts(contestant)) {
        recorder
            .builds()
            .add(
                workload.name() + ", vacuum",
                result.variant(),
                contestant.label(),
                result.times(contestant));
      }
    }
    String title =
        result.variant().titled(workload.name() + ", vacuum")
            + ": "
            + Units.count(result.deadRows())
            + " dead"
            + sizes(built, buffers);
    VacuumSections sections = new VacuumSections(result);
    switch (workload.kind()) {
      case SWEEP -> recorder.show(sections.totals(title));
      case AUTOVACUUM -> recorder.show(sections.autovacuum(title));
      case STANDARD, PRODUCTION -> {
        recorder.show(sections.times(title));
        recorder.show(sections.resources());
      }
    }
    if (Double.isFinite(result.median(Contestant.STOCK, "pgbench_transactions"))) {
      recorder.show(sections.pgbench());
    }
    if (workload.isUsersOwn()) {
      recorder.show(sections.byTable(built.tables()));
      for (Table table : built.tables()) {
        result
            .contestants()
            .forEach(
                contestant ->
                    record(result.of(table), contestant)
                        .with("part", "vacuum_table")
                        .with("table_name", table.name()));
      }
    }
  }

  private Report.Fields record(VacuumResult result, Contestant contestant) {
    Report.Fields record =
        recorder
            .record(result.workload().name(), Part.VACUUM, result.variant())
            .with("store", contestant.name());
    FIGURES.forEach(figure -> record.with(figure, result.median(contestant, figure)));
    record
        .with("total_min_ms", result.times(contestant).min())
        .with("total_max_ms", result.times(contestant).max());
    result.speedup(contestant).addTo(record, "total_speedup");
    result.indexSpeedup(contestant).addTo(record, "index_speedup");
    record.with("counts", result.counts(contestant)).with("ran", result.ran(contestant));
    FURTHER_FIGURES.forEach(figure -> record.with(figure, result.median(contestant, figure)));
    return record;
  }

  private static String sizes(BuiltTables built, String buffers) {
    return "; " + Units.bytes((double) built.bytes()) + " with indexes, shared_buffers " + buffers;
  }

  public void summarize() {
    scans.forEach((variant, results) -> recorder.summary(scanSummary(variant, results)));
    vacuums
        .values()
        .forEach(results -> new VacuumSummary(results).sections().forEach(recorder::summary));
  }

  private static Section scanSummary(Variant variant, List<IndexScans> results) {
    SummaryTable<IndexScans> table = new SummaryTable<>(results, IndexScans::workload);
    table.column(Stores.BUILTIN, result -> Units.time(result.totalMs(Stores.BUILTIN)));
    results.getFirst().stores().stream()
        .skip(1)
        .forEach(store -> table.ratios(store, result -> result.speedup(store)));
    return table.section(variant.titled("Index scans without deletion: speedup over builtin"));
  }
}
