package jtid.cli.bench.render;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import jtid.cli.bench.tables.Table;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.bench.vacuum.Contestant;
import jtid.cli.bench.vacuum.Phase;
import jtid.cli.bench.vacuum.VacuumResult;
import jtid.cli.measure.Samples;
import jtid.cli.report.Chart;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** One workload's vacuums, with a row for each contestant. */
public record VacuumSections(VacuumResult result) {
  public Section times(String title) {
    Section section =
        new Section(
            title,
            "Vacuum",
            "Total",
            "Speedup (range)",
            "Heap scan",
            "Indexes",
            "Heap vacuum",
            "Finish");
    Chart chart =
        new Chart(
            "Time per phase",
            Units::time,
            "heap scan",
            "indexes",
            "heap vacuum",
            "finish",
            "other");
    for (Contestant contestant : result.contestants()) {
      double[] phases =
          Arrays.stream(Phase.values())
              .mapToDouble(phase -> result.median(contestant, phase.column))
              .toArray();
      double total = result.times(contestant).median();
      List<String> cells =
          new ArrayList<>(
              List.of(contestant.label(), Units.time(total), result.speedup(contestant).cell()));
      Arrays.stream(phases).forEach(phase -> cells.add(sampled(contestant, Units.time(phase))));
      section.row(cells);
      // Medians of phases needn't add up to the median of totals.
      double sum = Arrays.stream(phases).sum();
      double fit = Math.min(1, total / sum);
      chart.bar(
          contestant.label(),
          DoubleStream.concat(
                  Arrays.stream(phases).map(phase -> phase * fit),
                  DoubleStream.of(total - sum * fit))
              .toArray());
    }
    section.chart(chart);
    return section;
  }

  public Section resources() {
    Section section =
        new Section(
            "",
            "Vacuum",
            "Index speedup",
            "Passes",
            "Workers",
            "Memory",
            "Spilled",
            "WAL",
            "JVM start");
    Chart chart = new Chart("Memory per store", Units::bytes, "memory");
    for (Contestant contestant : result.contestants()) {
      section.row(
          contestant.label(),
          result.indexSpeedup(contestant).cell(),
          Units.count(result.median(contestant, "index_passes")),
          Units.count(result.median(contestant, "workers")),
          sampled(contestant, Units.bytes(result.median(contestant, "memory_bytes"))),
          Units.bytes(result.median(contestant, "spilled_bytes")),
          Units.bytes(result.median(contestant, "wal_bytes")),
          Units.time(result.median(contestant, "jvm_start_ms")));
      chart.bar(contestant.label(), result.median(contestant, "memory_bytes"));
    }
    section.chart(chart);
    section.note(
        "Index speedup is against JTID builtin. ~ marks figures sampled from pg_stat_progress_vacuum in the first run.");
    if (result.workload().kind() == TableWorkload.Kind.PRODUCTION) {
      section.note(
          "The disk needs "
              + Units.time(result.median(Contestant.STOCK, "disk_ms"))
              + " just to write and sync as much as stock's WAL.");
    }
    if (result.median(Contestant.STOCK, "index_passes") == 0
        && !result.workload().is(TableWorkload.Trait.NO_CHURN)) {
      section.note(
          "Stock made no index pass: too few rows were dead, or no table has an index. No store can gain here.");
    }
    return withNotes(section);
  }

  /** The sweep's figures: whole times only. */
  Section totals(String title) {
    Section section =
        new Section(title, "Vacuum", "Total", "Speedup (range)", "Workers", "JVM start");
    for (Contestant contestant : result.contestants()) {
      section.row(
          contestant.label(),
          Units.time(result.times(contestant).median()),
          result.speedup(contestant).cell(),
          Units.count(result.median(contestant, "workers")),
          Units.time(result.median(contestant, "jvm_start_ms")));
    }
    return withNotes(section);
  }

  Section autovacuum(String title) {
    Section section =
        new Section(
            title,
            "Autovacuum",
            "Total",
            "Speedup (range)",
            "CPU",
            "Passes",
            "Workers",
            "Read, MB/s",
            "Written, MB/s",
            "WAL");
    Chart chart = new Chart("Time", Units::time, "total");
    for (Contestant contestant : result.contestants()) {
      section.row(
          contestant.label(),
          Units.time(result.times(contestant).median()),
          result.speedup(contestant).cell(),
          Units.time(result.median(contestant, "cpu_ms")),
          Units.count(result.median(contestant, "index_passes")),
          Units.count(result.median(contestant, "workers")),
          Units.number(result.median(contestant, "read_mb_per_second")),
          Units.number(result.median(contestant, "write_mb_per_second")),
          Units.bytes(result.median(contestant, "wal_bytes")));
      chart.bar(contestant.label(), result.times(contestant).median());
    }
    section.chart(chart);
    section.note(
        "The figures are those that autovacuum logs. CPU and I/O include parallel workers.");
    return withNotes(section);
  }

  Section pgbench() {
    Section section =
        new Section("", "pgbench beside", "Transactions", "Median latency", "99th percentile");
    for (Contestant contestant : result.contestants()) {
      section.row(
          contestant.label(),
          Units.count(result.median(contestant, "pgbench_transactions")),
          Units.time(result.median(contestant, "pgbench_median_ms")),
          Units.time(result.median(contestant, "pgbench_p99_ms")));
    }
    section.note("Each is the median over the runs. A manual vacuum's WAL includes pgbench's.");
    return section;
  }

  /** A row for each table of a setup file. */
  Section byTable(List<Table> tables) {
    List<Contestant> others = result.contestants().stream().skip(1).toList();
    List<String> headings =
        new ArrayList<>(List.of("Table", "Partitions", "Size", "TOAST", "Dead", "stock"));
    others.forEach(contestant -> headings.add(contestant.label()));
    Section section = new Section("", headings);
    for (Table table : tables) {
      VacuumResult share = result.of(table);
      List<String> cells =
          new ArrayList<>(
              List.of(
                  table.name(),
                  table.isPartitioned() ? Units.count(table.leaves().size()) : "",
                  Units.bytes((double) table.bytes()),
                  Units.bytes((double) table.toastBytes()),
                  Units.count(share.deadRows()),
                  Units.time(share.times(Contestant.STOCK).median())));
      others.forEach(contestant -> cells.add(share.speedup(contestant).cell()));
      section.row(cells);
      if (!share.hadWork()) {
        section.note("A table without dead rows has no speedup.");
      }
    }
    section.note(
        "Each table includes its partitions, indexes and TOAST. The first that needs the JVM pays for its start.");
    return section;
  }

  private Section withNotes(Section section) {
    if (result.workload().is(TableWorkload.Trait.BUSY)) {
      section.note(
          "The copies kept the same keys, and amcheck found every row in the index. WAL includes the writer's. Its updates per second: "
              + result.contestants().stream()
                  .map(
                      contestant ->
                          Units.count(result.median(contestant, "updates_per_second"))
                              + " beside "
                              + contestant.name())
                  .collect(Collectors.joining(", "))
              + ".");
    } else if (!result.contestants().stream().allMatch(Contestant::isStock)) {
      section.note("The copies came out the same.");
    }
    for (Contestant contestant : result.contestants()) {
      if (contestant.equals(Contestant.TUNED_STOCK)) {
        section.note(contestant.label() + " is stock with wal_writer_delay = 2ms.");
      } else if (contestant.equals(Contestant.AUTO)) {
        section.note("auto chose " + result.ran(contestant) + ".");
      } else {
        result.runs(contestant).stream()
            .flatMap(run -> run.handedToStock().stream())
            .forEach(table -> section.note("jtid handed " + table + " to the stock code."));
      }
      if (!result.counts(contestant)) {
        section.note("The runs of " + contestant.label() + " don't count.");
      }
    }
    Samples.noiseWarning(result.noisy().stream().map(Contestant::name).toList())
        .ifPresent(section::note);
    return section;
  }

  private String sampled(Contestant contestant, String figure) {
    return result.usedJtid(contestant) || figure.equals(Units.UNKNOWN) ? figure : "~" + figure;
  }
}
