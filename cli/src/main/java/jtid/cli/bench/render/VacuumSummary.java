package jtid.cli.bench.render;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import jtid.cli.bench.tables.TableWorkload;
import jtid.cli.bench.vacuum.Contestant;
import jtid.cli.bench.vacuum.Phase;
import jtid.cli.bench.vacuum.VacuumResult;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.measure.Stores;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** The vacuums of one kind of workload in one variant, side by side. */
record VacuumSummary(List<VacuumResult> results) {
  List<Section> sections() {
    List<Section> sections = new ArrayList<>();
    switch (results.getFirst().workload().kind()) {
      case STANDARD -> {
        sections.add(wholeTimes("Whole VACUUM", Contestant.STOCK));
        if (contestants().contains(Contestant.BUILTIN)
            && results.stream().anyMatch(VacuumSummary::hasIndexPhase)) {
          sections.add(indexPhases());
        }
      }
      case PRODUCTION -> {
        sections.add(wholeTimes("Whole VACUUM of production tables", Contestant.STOCK));
        if (contestants().contains(Contestant.TUNED_STOCK) && !jtid().isEmpty()) {
          sections.add(wholeTimes("Whole VACUUM of production tables", Contestant.TUNED_STOCK));
        }
        sections.add(againstTheDisk());
      }
      case SWEEP ->
          sections.add(
              contestants().contains(Contestant.AUTO)
                  ? choicesOfAuto()
                  : wholeTimes("Sweep", Contestant.STOCK));
      case AUTOVACUUM -> sections.add(autovacuum());
    }
    return sections;
  }

  private Section wholeTimes(String title, Contestant baseline) {
    SummaryTable<VacuumResult> table = new SummaryTable<>(results, VacuumResult::workload);
    table.column(baseline.label(), result -> Units.time(result.times(baseline).median()));
    for (Contestant contestant : contestants()) {
      if (!contestant.equals(baseline) && !contestant.equals(Contestant.STOCK)) {
        table.speedups(contestant.label(), result -> result.speedup(baseline, contestant));
      }
    }
    Section section =
        table.section(titled(title + ": speedup over " + baseline.label() + ", with its range"));
    if (results.stream().anyMatch(result -> result.workload().is(TableWorkload.Trait.NO_CHURN))) {
      section.note("Tables without dead rows count in no mean.");
    }
    return withWarnings(section);
  }

  private Section indexPhases() {
    SummaryTable<VacuumResult> table =
        new SummaryTable<>(
            results.stream().filter(VacuumSummary::hasIndexPhase).toList(), VacuumResult::workload);
    table.column(
        Stores.BUILTIN,
        result -> Units.time(result.median(Contestant.BUILTIN, Phase.INDEXES.column)));
    for (Contestant contestant : jtid()) {
      if (!contestant.equals(Contestant.BUILTIN)) {
        table.speedups(contestant.name(), result -> result.indexSpeedup(contestant));
      }
    }
    table.column(
        "Passes", result -> each(jtid(), one -> Units.count(result.median(one, "index_passes"))));
    table.column(
        "Memory", result -> each(jtid(), one -> Units.bytes(result.median(one, "memory_bytes"))));
    Section section =
        table.section(
            titled("Index phase with deletion: speedup over JTID builtin, with its range"));
    section.note("Passes and memory are those of " + each(jtid(), Contestant::name) + ".");
    return section;
  }

  private Section againstTheDisk() {
    SummaryTable<VacuumResult> table = new SummaryTable<>(results, VacuumResult::workload);
    table.column(
        "Stock's WAL", result -> Units.bytes(result.median(Contestant.STOCK, "wal_bytes")));
    table.column("Disk", result -> Units.time(result.median(Contestant.STOCK, "disk_ms")));
    contestants().forEach(one -> table.ratios(one.label(), result -> result.overDisk(one)));
    Section section = table.section(titled("Each vacuum's time over the disk's time for its WAL"));
    section.note(
        "\"Disk\" is the time just to write and sync as much as stock's WAL. Near 1×, WAL is the limit.");
    return section;
  }

  private Section choicesOfAuto() {
    Function<VacuumResult, Speedup> overBest =
        result -> result.speedup(result.bestAlternativeToAuto(), Contestant.AUTO);
    Function<VacuumResult, Speedup> overStock = result -> result.speedup(Contestant.AUTO);
    SummaryTable<VacuumResult> table = new SummaryTable<>(results, VacuumResult::workload);
    contestants()
        .forEach(one -> table.column(one.name(), result -> Units.time(result.times(one).median())));
    table.column("auto chose", result -> result.ran(Contestant.AUTO));
    table.column("Best", result -> result.bestAlternativeToAuto().name());
    table.ratios("Over best", result -> overBest.apply(result).ratio());
    table.ratios("Over stock", result -> overStock.apply(result).ratio());
    Section section =
        table.section(
            titled("Sweep: the speedup of auto over the best of its choices, and over stock"));
    section.note(
        "Lowest over the best: "
            + lowest(overBest)
            + ". Lowest over stock: "
            + lowest(overStock)
            + ".");
    return withWarnings(section);
  }

  private String lowest(Function<VacuumResult, Speedup> speedup) {
    VacuumResult worst =
        Collections.min(
            results, Comparator.comparingDouble(result -> speedup.apply(result).ratio()));
    return speedup.apply(worst).cell() + ", on " + worst.workload().name();
  }

  private Section autovacuum() {
    SummaryTable<VacuumResult> table = new SummaryTable<>(results, VacuumResult::workload);
    table.column("stock", result -> Units.time(result.times(Contestant.STOCK).median()));
    contestants().stream()
        .skip(1)
        .forEach(one -> table.speedups(one.label(), result -> result.speedup(one)));
    table.column(
        "Passes",
        result -> each(contestants(), one -> Units.count(result.median(one, "index_passes"))));
    table.column(
        "CPU", result -> each(contestants(), one -> Units.time(result.median(one, "cpu_ms"))));
    table.column(
        "I/O, MB/s",
        result ->
            each(
                contestants(),
                one ->
                    Units.number(
                        result.median(one, "read_mb_per_second")
                            + result.median(one, "write_mb_per_second"))));
    Section section = table.section(titled("Autovacuum: speedup over stock, with its range"));
    section.note(
        "Passes, CPU and I/O, which is reads plus writes, are those of "
            + each(contestants(), Contestant::name)
            + ".");
    return withWarnings(section);
  }

  private Section withWarnings(Section section) {
    if (results.stream().anyMatch(result -> !contestants().stream().allMatch(result::counts))) {
      section.note("A store's runs that jtid handed to the stock code count in no mean.");
    }
    Samples.noiseWarning(
            results.stream()
                .filter(result -> !result.noisy().isEmpty())
                .map(result -> result.workload().name())
                .toList())
        .ifPresent(section::note);
    return section;
  }

  private static boolean hasIndexPhase(VacuumResult result) {
    return !result.workload().is(TableWorkload.Trait.NO_CHURN);
  }

  private List<Contestant> contestants() {
    return results.getFirst().contestants();
  }

  private List<Contestant> jtid() {
    return contestants().stream().filter(contestant -> !contestant.isStock()).toList();
  }

  private String titled(String title) {
    return results.getFirst().variant().titled(title);
  }

  private static String each(List<Contestant> contestants, Function<Contestant, String> figure) {
    return contestants.stream().map(figure).collect(Collectors.joining(" / "));
  }
}
