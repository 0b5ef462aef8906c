package jtid.cli.bench.patterns;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;
import jtid.cli.measure.Stores;

/** Runs the points of the density sweep. They are many and small, so they share one warm JVM. */
public record DensitySweep(Throwaway server, Plan plan, Recorder recorder) {
  /** Takes the density points among the sources. */
  public void run(List<TidSource> sources) {
    List<TidSource> points = sources.stream().filter(DensityPoint.class::isInstance).toList();
    if (points.isEmpty()) {
      return;
    }
    for (Map<String, String> settings : plan.settings()) {
      new PatternBenchmark(server, plan, recorder).restartWith(settings);
      Variant variant = new Variant(settings, Variant.DEFAULT);
      List<PatternResult> results = new ArrayList<>();
      try (Session session = server.connect()) {
        measure(session, points, variant, results);
      } finally {
        new DensityReport(results, variant).addTo(recorder);
      }
    }
  }

  private void measure(
      Session session, List<TidSource> points, Variant variant, List<PatternResult> results) {
    List<String> stores = Stores.of(session).afterBuiltin(plan.storesOr("all"));
    PatternReport records = new PatternReport(recorder);
    for (TidSource point : points) {
      for (Part part : plan.parts().stream().filter(point::has).toList()) {
        PatternRun run = new PatternRun(session, point, part, stores);
        recorder.attempt(
            point.name() + ", " + part.words,
            () -> {
              results.add(run.measure(plan.scale(), plan.runs()));
              records.addRecords(results.getLast(), variant);
            });
      }
    }
  }
}
