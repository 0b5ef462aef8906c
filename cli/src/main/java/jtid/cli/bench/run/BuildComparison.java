package jtid.cli.bench.run;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jtid.cli.measure.Samples;
import jtid.cli.measure.Speedup;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** The same measurements on several builds, side by side. */
public final class BuildComparison {
  private record Line(String workload, String contestant) {}

  private final Builds builds;
  private final Map<Line, Map<String, Samples>> times = new LinkedHashMap<>();

  public BuildComparison(Builds builds) {
    this.builds = builds;
  }

  /** Takes a contestant's milliseconds in each round on the variant's build. */
  public void add(String workload, Variant variant, String contestant, Samples milliseconds) {
    times
        .computeIfAbsent(
            new Line(variant.on(Builds.ONLY).titled(workload), contestant), _ -> new HashMap<>())
        .put(variant.build(), milliseconds);
  }

  /** Adds the table, with enough about the machine for it to be quoted alone. */
  public void addTo(Report report, Map<String, String> facts) {
    if (!builds.several() || times.isEmpty()) {
      return;
    }
    String baseline = builds.names().getFirst();
    List<String> others = builds.names().stream().skip(1).toList();
    List<String> headings = new ArrayList<>(List.of("Workload", "With", baseline));
    others.forEach(build -> headings.addAll(List.of(build, "Speedup (range)")));
    Section section =
        new Section(
            "Builds side by side: median times, and the speedup over " + baseline, headings);
    Samples none = new Samples(List.of());
    List<String> noisy = new ArrayList<>();
    times.forEach(
        (line, byBuild) -> {
          Samples first = byBuild.getOrDefault(baseline, none);
          List<String> cells =
              new ArrayList<>(
                  List.of(line.workload(), line.contestant(), Units.time(first.median())));
          for (String build : others) {
            Samples own = byBuild.getOrDefault(build, none);
            cells.addAll(List.of(Units.time(own.median()), Speedup.of(first, own).cell()));
          }
          section.row(cells);
          if (byBuild.values().stream().anyMatch(Samples::isNoisy)) {
            noisy.add(line.workload());
          }
        });
    facts.forEach((name, value) -> section.note(name + ": " + value));
    Samples.noiseWarning(noisy).ifPresent(section::note);
    report.summary(section);
  }
}
