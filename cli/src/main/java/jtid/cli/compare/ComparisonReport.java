package jtid.cli.compare;

import static jtid.cli.compare.HeapPlan.AUTO;
import static jtid.cli.compare.HeapPlan.STOCK;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import jtid.cli.compare.Conditions.Change;
import jtid.cli.compare.Estimator.Findings;
import jtid.cli.connect.Row;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.Stores;
import jtid.cli.report.Chart;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** Presents each table as it is measured, and at the end all the estimates and the advice. */
final class ComparisonReport {
  private record Measured(String name, Estimate estimate, List<Report.Fields> records) {}

  private final Report report;
  private final Output output;
  private final Estimator.Method method;
  private final Row blankScan;

  /** By the name that VACUUM would be given: a table's own, or its parent's. */
  private final Map<String, List<Measured>> statements = new LinkedHashMap<>();

  ComparisonReport(Report report, Output output, Estimator.Method method) {
    this.report = report;
    this.output = output;
    this.method = method;
    blankScan = IndexScan.blankRow(method.session());
  }

  void add(Table table, String vacuumedAs, Findings findings) {
    Estimate estimate = new Estimate(findings.heaps(), method.conditions());
    String title =
        "%s: %s%s, %s dead TIDs"
            .formatted(
                table.name(),
                Units.bytes(table.bytes()),
                table.hasToast() ? " with TOAST" : "",
                Units.count(estimate.deadTids()));
    Section section =
        findings.scans().isEmpty()
            ? new Section(title)
            : IndexScan.section(title, findings.scans());
    findings.held().forEach(rows -> section.note(rows.sentence()));
    explain(estimate, section);
    section.chart(phases(estimate));
    List<Report.Fields> records = new ArrayList<>();
    for (IndexScan scan : findings.scans()) {
      records.add(withRatios(scan.row(), estimate, scan.store()));
    }
    if (records.isEmpty()) {
      records.add(withRatios(blankScan, estimate, Stores.BUILTIN).with("table_name", table.name()));
    }
    for (Report.Fields record : records) {
      record
          .with("stock_one_pass_mb", estimate.onePassMegabytes())
          .with("verdict", estimate.verdict())
          .with("held_back_rows", findings.held().stream().mapToLong(HeldRows::rows).sum())
          .with(
              "held_back_by",
              findings.held().isEmpty() ? null : findings.held().getFirst().holder());
      estimate.addTo(record);
      record.with("partition_of", vacuumedAs.equals(table.name()) ? null : vacuumedAs);
    }
    statements
        .computeIfAbsent(vacuumedAs, _ -> new ArrayList<>())
        .add(new Measured(table.name(), estimate, records));
    output.detail(report, section);
  }

  /** Takes the number of tables or partitions that each name stands for. */
  void summarize(Map<String, Long> leaves) {
    if (statements.isEmpty()) {
      return;
    }
    Section summary =
        new Section(
            "Verdicts: the estimated time of the whole vacuum, with its range",
            "Table",
            "Stock",
            "JTID auto",
            "Speedup",
            "Chooses",
            "Limit",
            "Verdict");
    summary.note(
        "These are estimates: no vacuum ran. They assume idle CPUs, and a disk that writes WAL at %s MB/s (--wal-speed). The limit is what stock spends most on. To time real vacuums, run jtid bench --setup."
            .formatted(Units.count(method.conditions().walMegabytesPerSecond())));
    report.summary(summary);
    statements.forEach(
        (name, tables) -> summarize(summary, name, tables, leaves.getOrDefault(name, 0L)));
  }

  private void summarize(Section summary, String name, List<Measured> tables, long leaves) {
    Estimate total =
        new Estimate(
            tables.stream().flatMap(table -> table.estimate().heaps.stream()).toList(),
            method.conditions());
    boolean complete = tables.size() == leaves;
    String label =
        complete ? name : "%s (%d of %d partitions)".formatted(name, tables.size(), leaves);
    tables.stream()
        .filter(table -> !table.name().equals(name))
        .forEach(partition -> addRow(summary, partition.name(), partition.estimate()));
    addRow(summary, tables.getFirst().name().equals(name) ? label : label + ", total", total);

    String named =
        complete ? name : tables.stream().map(Measured::name).collect(Collectors.joining(", "));
    Advice advice = Advice.of(total, named, method.freezeOnly());
    Section section = new Section("Advice for " + label);
    advice.lines().forEach(section::note);
    report.summary(section);
    tables.forEach(
        table -> table.records().forEach(record -> record.with("advice", advice.inOneLine())));
  }

  private static void addRow(Section summary, String name, Estimate estimate) {
    summary.row(
        name,
        estimate.timeCell(STOCK),
        estimate.timeCell(AUTO),
        estimate.speedupCell(),
        estimate.choices(),
        estimate.limit(),
        estimate.verdict());
  }

  private Report.Fields withRatios(Row scan, Estimate estimate, String store) {
    boolean baseline = store.equals(Stores.BUILTIN);
    return report
        .record()
        .withAll(scan.columns())
        .with(
            "estimated_vacuum_speedup",
            baseline ? null : estimate.with(Change.NO_WORKERS).ratio(store))
        .with("estimated_vacuum_speedup_with_workers", baseline ? null : estimate.ratio(store));
  }

  private void explain(Estimate estimate, Section section) {
    for (HeapPlan heap : estimate.heaps) {
      section.note(
          "For %s, auto would choose %s: %s."
              .formatted(heap.row().text("relation"), heap.runs(AUTO), heap.row().text("reason")));
      if (heap.runs(AUTO).equals(Stores.RADIX) && !method.stores().contains(Stores.RADIX)) {
        section.note(
            "radix isn't among --stores, so the estimate assumes no gain from its lookups.");
      }
    }
    section.note(
        estimate.stockPasses() == 0
            ? "A vacuum would make no index pass."
            : "Stock would make %s now, and one with a maintenance_work_mem of %dMB or more."
                .formatted(
                    Units.count(estimate.stockPasses(), "index pass", "index passes"),
                    estimate.onePassMegabytes()));
    if (estimate.unmeasuredIndexes() > 0) {
      section.note(
          "The estimate assumes no faster lookups in "
              + Units.count(
                  estimate.unmeasuredIndexes(), "unmeasured index.", "unmeasured indexes."));
    }
  }

  private Chart phases(Estimate estimate) {
    Chart chart =
        new Chart(
            "Estimated time per phase of the whole vacuum",
            Units::time,
            "heap",
            "indexes",
            "JVM",
            "cost delay");
    List<String> contestants = new ArrayList<>(List.of(STOCK, AUTO));
    contestants.addAll(method.stores());
    for (String asked : contestants) {
      Cost cost = estimate.cost(asked);
      chart.bar(
          asked.equals(STOCK) ? asked : "JTID " + asked,
          cost.heapMs(),
          cost.indexMs(),
          cost.jvmMs(),
          cost.sleepMs());
    }
    return chart;
  }
}
