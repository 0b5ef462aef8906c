package jtid.cli.bench.patterns;

import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Stores;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** A table per figure, with a row per store and a column per pattern. */
final class PatternSummary {
  private final List<PatternResult> results;
  private final Variant variant;

  /** Patterns that the baseline can't hold have no ratios, and are left out. */
  PatternSummary(List<PatternResult> results, Variant variant) {
    this.results =
        results.stream().filter(result -> result.rounds().containsKey(Stores.BUILTIN)).toList();
    this.variant = variant;
  }

  void addTo(Recorder recorder) {
    List<Part> parts = results.stream().map(PatternResult::part).distinct().toList();
    for (Part part : parts) {
      recorder.summary(
          table(
              "Lookups, " + part.words + ": speedup over builtin",
              part,
              "lookup_ms",
              "builtin, ns",
              result -> Units.number(result.nanosPerLookup(Stores.BUILTIN))));
    }
    if (!parts.isEmpty()) {
      // These don't depend on the order of the lookups.
      Part any = parts.getFirst();
      recorder.summary(
          table(
              "Build: speedup over builtin",
              any,
              "build_ms",
              Stores.BUILTIN,
              result -> Units.time(result.median(Stores.BUILTIN, "build_ms"))));
      recorder.summary(
          table(
              "Iteration: speedup over builtin",
              any,
              "iterate_ms",
              Stores.BUILTIN,
              result -> Units.time(result.median(Stores.BUILTIN, "iterate_ms"))));
      recorder.summary(
          table(
              "Memory: share of builtin's",
              any,
              "memory_bytes",
              Stores.BUILTIN,
              result -> Units.bytes(result.median(Stores.BUILTIN, "memory_bytes"))));
    }
  }

  private Section table(
      String title,
      Part part,
      String column,
      String baselineLabel,
      Function<PatternResult, String> baseline) {
    List<PatternResult> patterns =
        results.stream().filter(result -> result.part() == part).toList();
    Section section =
        new Section(
            variant.titled(title),
            line("Store", patterns.stream().map(result -> result.pattern().name()), "Geomean"));
    section.row(line(baselineLabel, patterns.stream().map(baseline), ""));
    DoubleFunction<String> show =
        column.equals("memory_bytes") ? gain -> Units.percent(1 / gain) : Units::ratio;
    List<String> stores =
        patterns.stream()
            .flatMap(result -> result.rounds().keySet().stream())
            .distinct()
            .filter(store -> !store.equals(Stores.BUILTIN))
            .toList();
    for (String store : stores) {
      Samples gains = Samples.of(patterns, result -> result.speedup(store, column).ratio());
      Stream<String> cells =
          patterns.stream()
              .map(
                  result ->
                      result.refusals().containsKey(store)
                          ? "n/a"
                          : show.apply(result.speedup(store, column).ratio()));
      section.row(line(store, cells, show.apply(gains.geometricMean())));
      if (patterns.stream().anyMatch(result -> result.refusals().containsKey(store))) {
        section.note(
            "n/a: the store can't hold the pattern, and its geometric mean covers the others.");
      }
    }
    return section;
  }

  private static List<String> line(String first, Stream<String> middle, String last) {
    return Stream.of(Stream.of(first), middle, Stream.of(last)).flatMap(cells -> cells).toList();
  }
}
