package jtid.cli.bench.patterns;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleBiFunction;
import java.util.stream.Stream;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.measure.Samples;
import jtid.cli.report.LineChart;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** The density sweep: a table and a chart for each size of block and figure, and a summary. */
record DensityReport(List<PatternResult> results, Variant variant) {
  private static final String MEMORY = "memory_bytes";

  void addTo(Recorder recorder) {
    if (results.isEmpty()) {
      return;
    }
    List<Part> parts = results.stream().map(PatternResult::part).distinct().toList();
    for (int tuples : results.stream().map(result -> point(result).tuples()).distinct().toList()) {
      recorder.show(
          curves(
              tuples,
              parts.getFirst(),
              "memory",
              Units::bytes,
              (result, store) -> result.median(store, MEMORY)));
      for (Part part : parts) {
        String figure = "ns per lookup, " + part.words;
        recorder.show(curves(tuples, part, figure, Units::number, PatternResult::nanosPerLookup));
      }
    }
    recorder.summary(summary(parts));
  }

  private static DensityPoint point(PatternResult result) {
    return (DensityPoint) result.pattern();
  }

  private List<String> stores() {
    return results.stream()
        .flatMap(result -> result.rounds().keySet().stream())
        .distinct()
        .toList();
  }

  private List<PatternResult> of(Part part) {
    return results.stream().filter(result -> result.part() == part).toList();
  }

  private Section curves(
      int tuples,
      Part part,
      String figure,
      DoubleFunction<String> unit,
      ToDoubleBiFunction<PatternResult, String> value) {
    List<PatternResult> points =
        of(part).stream().filter(result -> point(result).tuples() == tuples).toList();
    List<String> densities =
        points.stream().map(result -> point(result).percent().toPlainString() + "%").toList();
    Section section =
        new Section(
            variant.titled("%d tuples a block, by the share dead: %s".formatted(tuples, figure)),
            Stream.concat(Stream.of("Store"), densities.stream()).toList());
    LineChart chart =
        new LineChart("By the share of dead tuples: " + figure, unit, densities, "radix");
    for (String store : stores()) {
      List<Double> values = points.stream().map(at -> value.applyAsDouble(at, store)).toList();
      section.row(Stream.concat(Stream.of(store), values.stream().map(unit::apply)).toList());
      chart.line(store, values);
    }
    section.chart(chart);
    return section;
  }

  private Section summary(List<Part> parts) {
    List<String> headings = new ArrayList<>(List.of("Store"));
    parts.forEach(part -> headings.add("Lookups, " + part.words));
    headings.addAll(List.of("Build", "Memory", "Worst memory", "At"));
    Section section =
        new Section(variant.titled("Density sweep: geometric means against builtin"), headings);
    List<PatternResult> points = of(parts.getFirst());
    for (String store : stores()) {
      List<String> cells = new ArrayList<>(List.of(store));
      parts.forEach(part -> cells.add(Units.ratio(meanGain(of(part), store, "lookup_ms"))));
      cells.add(Units.ratio(meanGain(points, store, "build_ms")));
      cells.add(Units.percent(1 / meanGain(points, store, MEMORY)));
      points.stream()
          .filter(result -> result.rounds().containsKey(store))
          .max(Comparator.comparingDouble(result -> overSmallest(result, store)))
          .ifPresent(
              worst ->
                  cells.addAll(
                      List.of(Units.ratio(overSmallest(worst, store)), worst.pattern().name())));
      section.row(cells);
    }
    section.note(
        "Worst memory: the store's size as a multiple of the smallest store's, where that is highest. Its first 16 kB are left out.");
    return section;
  }

  private static double meanGain(List<PatternResult> points, String store, String column) {
    return Samples.of(points, result -> result.speedup(store, column).ratio()).geometricMean();
  }

  /** Without the allowance, the worst point would be one where every store is tiny. */
  private static double overSmallest(PatternResult result, String store) {
    double smallest =
        Samples.of(List.copyOf(result.rounds().keySet()), any -> result.median(any, MEMORY)).min();
    return Math.max(1, (result.median(store, MEMORY) - 16_384) / Math.max(smallest, 1));
  }
}
