package jtid.cli.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Variant;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;
import jtid.cli.report.Chart;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** A workload's vacuums, by contestant: stock, builtin, then the chosen stores. */
record VacuumResult(TableWorkload workload, Variant variant, Map<String, List<VacuumRun>> rounds) {
  static final String TOTAL = "total_ms";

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
          TOTAL,
          "updates_per_second");

  List<VacuumRun> runs(String contestant) {
    return rounds.getOrDefault(contestant, List.of());
  }

  Samples samples(String contestant, String figure) {
    return Samples.of(runs(contestant), run -> run.figure(figure));
  }

  double median(String contestant, String figure) {
    return samples(contestant, figure).median();
  }

  /** A run that was handed to the stock code says nothing about a store. */
  boolean counts(String contestant) {
    return runs(contestant).stream().allMatch(VacuumRun::didTheWork);
  }

  /** The whole vacuum against stock's. A control has one although it doesn't count. */
  Speedup speedup(String contestant) {
    return counts(contestant) || workload.is(TableWorkload.Trait.CONTROL)
        ? Speedup.of(samples(VacuumRun.STOCK, TOTAL), samples(contestant, TOTAL))
        : Speedup.UNKNOWN;
  }

  /** The index phase against that of the same driver with the server's store. */
  Speedup indexSpeedup(String store) {
    boolean measured =
        !store.equals(VacuumRun.STOCK)
            && counts(store)
            && counts(Stores.BUILTIN)
            && median(store, "index_passes") > 0;
    return measured
        ? Speedup.of(
            samples(Stores.BUILTIN, Phase.INDEXES.column), samples(store, Phase.INDEXES.column))
        : Speedup.UNKNOWN;
  }

  boolean isNoisy(String contestant) {
    return samples(contestant, TOTAL).isNoisy();
  }

  Section times(String title) {
    Section section =
        new Section(
            title,
            "Vacuum",
            "Total",
            "Speedup (range)",
            "Heap scan",
            "Indexes",
            "Freeing",
            "Finish");
    Chart chart =
        new Chart(
            "Time per phase", Units::time, "heap scan", "indexes", "freeing", "finish", "other");
    for (String contestant : rounds.keySet()) {
      double[] phases =
          Arrays.stream(Phase.values())
              .mapToDouble(phase -> median(contestant, phase.column))
              .toArray();
      double total = median(contestant, TOTAL);
      List<String> cells =
          new ArrayList<>(
              List.of(label(contestant), Units.time(total), speedup(contestant).cell()));
      Arrays.stream(phases).forEach(phase -> cells.add(sampled(contestant, Units.time(phase))));
      section.row(cells);
      // Medians of phases needn't add up to the median of totals.
      double sum = Arrays.stream(phases).sum();
      double fit = Math.min(1, total / sum);
      chart.bar(
          label(contestant),
          DoubleStream.concat(
                  Arrays.stream(phases).map(phase -> phase * fit),
                  DoubleStream.of(total - sum * fit))
              .toArray());
    }
    section.chart(chart);
    return section;
  }

  Section resources() {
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
    for (String contestant : rounds.keySet()) {
      section.row(
          label(contestant),
          indexSpeedup(contestant).cell(),
          Units.count(median(contestant, "index_passes")),
          Units.count(median(contestant, "workers")),
          sampled(contestant, Units.bytes(median(contestant, "memory_bytes"))),
          Units.bytes(median(contestant, "spilled_bytes")),
          Units.bytes(median(contestant, "wal_bytes")),
          Units.time(median(contestant, "jvm_start_ms")));
      chart.bar(label(contestant), median(contestant, "memory_bytes"));
    }
    section.chart(chart);
    addNotes(section);
    return section;
  }

  private void addNotes(Section section) {
    if (workload.is(TableWorkload.Trait.BUSY)) {
      section.note(
          "The copies kept the same keys, and amcheck found every row in the index. WAL includes the writer's. Its updates per second: "
              + rounds.keySet().stream()
                  .map(name -> Units.count(median(name, "updates_per_second")) + " beside " + name)
                  .collect(Collectors.joining(", "))
              + ".");
    } else {
      section.note("The copies came out the same.");
    }
    section.note(
        "Index speedup is against JTID builtin. ~ marks figures sampled from pg_stat_progress_vacuum.");
    if (workload.is(TableWorkload.Trait.CONTROL)) {
      section.note("This is a control: with no index and no dead row, no store has any work.");
    } else if (median(VacuumRun.STOCK, "index_passes") == 0) {
      section.note(
          "Stock made no index pass: too few rows were dead, or no table has an index. No store can gain here.");
    }
    for (String contestant : rounds.keySet()) {
      runs(contestant).stream()
          .flatMap(run -> run.handedToStock().stream())
          .forEach(table -> section.note("jtid handed " + table + " to the stock code."));
      if (!counts(contestant)) {
        section.note("The runs of " + label(contestant) + " don't count.");
      }
    }
    Samples.noiseWarning(rounds.keySet().stream().filter(this::isNoisy).toList())
        .ifPresent(section::note);
  }

  void addRecords(Report report) {
    for (String contestant : rounds.keySet()) {
      Report.Fields record =
          report
              .record()
              .with("workload", workload.name())
              .with("part", Part.VACUUM.key())
              .with("variant", variant.label())
              .with("store", contestant);
      FIGURES.forEach(figure -> record.with(figure, median(contestant, figure)));
      record
          .with("total_min_ms", samples(contestant, TOTAL).min())
          .with("total_max_ms", samples(contestant, TOTAL).max());
      speedup(contestant).addTo(record, "total_speedup");
      indexSpeedup(contestant).addTo(record, "index_speedup");
      record.with("counts", counts(contestant));
    }
  }

  static String label(String contestant) {
    return contestant.equals(VacuumRun.STOCK) ? contestant : "JTID " + contestant;
  }

  private static String sampled(String contestant, String figure) {
    return contestant.equals(VacuumRun.STOCK) && !figure.equals(Units.UNKNOWN)
        ? "~" + figure
        : figure;
  }
}
