package jtid.cli.bench.patterns;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.measure.Samples;
import jtid.cli.report.Chart;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** Presents each pattern's result as it arrives, and all of them side by side at the end. */
final class PatternReport {
  private final Recorder recorder;
  private final Map<Variant, List<PatternResult>> results = new LinkedHashMap<>();

  PatternReport(Recorder recorder) {
    this.recorder = recorder;
  }

  void add(PatternResult result, Variant variant) {
    results.computeIfAbsent(variant, _ -> new ArrayList<>()).add(result);
    addRecords(result, variant);
    for (String store : result.rounds().keySet()) {
      recorder
          .builds()
          .add(
              result.pattern().name() + ", " + result.part().words,
              variant,
              store,
              result.samples(store, "lookup_ms"));
    }
    recorder.show(section(result, variant));
  }

  void summarize() {
    results.forEach((variant, all) -> new PatternSummary(all, variant).addTo(recorder));
  }

  private static Section section(PatternResult result, Variant variant) {
    String title =
        "%s: %s dead of %s TIDs"
            .formatted(
                variant.titled(result.pattern().name() + ", " + result.part().words),
                Units.count(result.prepared().number("dead_tids")),
                Units.count(result.prepared().number("index_tids")));
    Section section =
        new Section(
            title, "Store", "ns per lookup", "Speedup (range)", "Build", "Iterate", "Memory");
    Chart times = new Chart("Time per phase", Units::time, "build", "lookups", "iteration");
    Chart memory = new Chart("Memory per store", Units::bytes, "memory");
    for (String store : result.rounds().keySet()) {
      section.row(
          store,
          Units.number(result.nanosPerLookup(store)),
          result.speedup(store, "lookup_ms").cell(),
          Units.time(result.median(store, "build_ms")),
          Units.time(result.median(store, "iterate_ms")),
          Units.bytes(result.median(store, "memory_bytes")));
      times.bar(
          store,
          result.median(store, "build_ms"),
          result.median(store, "lookup_ms"),
          result.median(store, "iterate_ms"));
      memory.bar(store, result.median(store, "memory_bytes"));
    }
    result.refusals().values().forEach(section::note);
    Samples.noiseWarning(
            result.rounds().keySet().stream()
                .filter(store -> result.samples(store, "lookup_ms").isNoisy())
                .toList())
        .ifPresent(section::note);
    section.chart(times);
    section.chart(memory);
    return section;
  }

  void addRecords(PatternResult result, Variant variant) {
    Function<String, Report.Fields> record =
        store ->
            recorder
                .record(result.pattern().name(), result.part(), variant)
                .with("store", store)
                .withAll(result.prepared().columns());
    for (String store : result.rounds().keySet()) {
      Report.Fields fields =
          record.apply(store).with("memory_bytes", result.median(store, "memory_bytes"));
      for (String phase : List.of("lookup", "build", "iterate")) {
        fields.with(phase + "_ms", result.median(store, phase + "_ms"));
        result.speedup(store, phase + "_ms").addTo(fields, phase + "_speedup");
      }
      if (result.pattern().isRecorded()) {
        fields.with("matched", result.median(store, "matched"));
      }
    }
    result.refusals().forEach((store, reason) -> record.apply(store).with("note", reason));
  }
}
