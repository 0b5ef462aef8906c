package jtid.cli.bench;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jtid.cli.bench.patterns.PatternBenchmark;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;
import jtid.cli.console.Progress;
import jtid.cli.measure.IndexScan;
import jtid.cli.measure.ServerFacts;
import jtid.cli.measure.Stores;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Units;

/** Runs the selected workloads. One that fails costs only its own results. */
final class Benchmark {
  private final Throwaway server;
  private final Plan plan;
  private final Output output;
  private final Stores stores;
  private final Report report = new Report("jtid bench");
  private final Recorder recorder;
  private final Map<Variant, List<TableSummary.Scans>> scans = new LinkedHashMap<>();
  private final Map<Variant, List<VacuumResult>> vacuums = new LinkedHashMap<>();

  Benchmark(Throwaway server, Plan plan, Output output) {
    this.server = server;
    this.plan = plan;
    this.output = output;
    recorder = new Recorder(report, output);
    // Every variant's settings and the stores' names are checked before anything is built.
    plan.settings().forEach(server::write);
    server.restartWith(plan.settings().getFirst());
    try (Session session = server.connect()) {
      stores = Stores.of(session);
      report.facts(ServerFacts.of(session));
    }
    stores.afterBuiltin(plan.stores());
    report.facts(plan.facts());
  }

  /** Returns whether every workload ran. */
  boolean run(Selection selection) {
    for (TableWorkload table : selection.tables()) {
      Throwaway.requireDisk(table.diskNeeded(), table.name());
    }
    try {
      new PatternBenchmark(server, plan, recorder).run(selection.patterns());
      Original original = new Original(server);
      List<TableWorkload> tables = selection.tables();
      for (int i = 0; i < tables.size(); i++) {
        TableWorkload table = tables.get(i);
        boolean keepLoad = i + 1 < tables.size() && tables.get(i + 1).load().equals(table.load());
        recorder.attempt(table.name(), () -> runTable(original.build(table, keepLoad)));
      }
    } finally {
      summarize();
      output.finish(report);
    }
    int failures = report.problems().size();
    if (failures > 0 && report.hasResults()) {
      Progress.say(
          "jtid: the results are incomplete: see "
              + Units.count(failures, "error", "errors")
              + " above");
    }
    return failures == 0;
  }

  private void runTable(Original.Built built) {
    for (Map<String, String> values : plan.settings()) {
      String sizes =
          "; "
              + Units.bytes((double) built.bytes())
              + " with indexes, shared_buffers "
              + built.configure(values);
      if (plan.parts().contains(Part.SCAN)) {
        recorder.attempt(
            built.workload().name() + ", scan",
            () -> runScans(built, new Variant(values, Variant.DEFAULT), sizes));
      }
      if (plan.parts().contains(Part.VACUUM)) {
        for (String parallel : plan.parallel()) {
          Variant variant = new Variant(values, parallel);
          recorder.attempt(
              variant.titled(built.workload().name() + ", vacuum"),
              () -> runVacuums(built, variant, sizes));
        }
      }
    }
  }

  private void runScans(Original.Built built, Variant variant, String sizes) {
    List<String> contestants =
        new ArrayList<>(
            stores.afterBuiltin(
                Stream.concat(Stream.of("builtin_batched"), plan.storesOr(Stores.RADIX).stream())
                    .toList()));
    contestants.add(IndexScan.FLOOR);
    List<IndexScan> rows = TableRun.scans(built, contestants, plan.runs());
    if (rows.isEmpty()) {
      return;
    }
    String name = built.workload().name();
    scans
        .computeIfAbsent(variant, _ -> new ArrayList<>())
        .add(new TableSummary.Scans(built.workload(), rows));
    rows.forEach(
        scan ->
            report
                .record()
                .with("workload", name)
                .with("part", Part.SCAN.key())
                .with("variant", variant.label())
                .withAll(scan.row().columns()));
    recorder.show(IndexScan.section(variant.titled(name + ", index scans") + sizes, rows));
  }

  private void runVacuums(Original.Built built, Variant variant, String sizes) {
    VacuumResult result =
        TableRun.vacuums(
            built, stores.afterBuiltin(plan.storesOr(Stores.RADIX)), variant, plan.runs());
    vacuums.computeIfAbsent(variant, _ -> new ArrayList<>()).add(result);
    result.addRecords(report);
    String dead = Units.count(result.median(VacuumRun.STOCK, "dead_tids"));
    recorder.show(
        result.times(
            variant.titled(built.workload().name() + ", vacuum") + ": " + dead + " dead" + sizes));
    recorder.show(result.resources());
  }

  private void summarize() {
    scans.forEach((variant, results) -> report.summary(TableSummary.ofScans(variant, results)));
    vacuums.forEach(
        (variant, results) -> {
          report.summary(TableSummary.ofVacuums(variant, results));
          if (!results.stream()
              .allMatch(result -> result.workload().is(TableWorkload.Trait.CONTROL))) {
            report.summary(TableSummary.ofIndexPhases(variant, results));
          }
        });
  }
}
