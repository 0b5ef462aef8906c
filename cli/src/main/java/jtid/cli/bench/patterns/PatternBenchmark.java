package jtid.cli.bench.patterns;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Plan;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.run.Variant;
import jtid.cli.bench.server.Throwaway;
import jtid.cli.connect.Session;
import jtid.cli.measure.Stores;

/** Runs each pattern in each variant of the settings and each order of lookups. */
public record PatternBenchmark(Throwaway server, Plan plan, Recorder recorder) {
  public void run(List<TidSource> patterns) {
    if (patterns.isEmpty()) {
      return;
    }
    PatternReport report = new PatternReport(recorder);
    try {
      for (Map<String, String> settings : plan.settings()) {
        restartWith(settings);
        Variant variant = new Variant(settings, Variant.DEFAULT);
        for (TidSource pattern : patterns) {
          for (Part part : plan.parts().stream().filter(pattern::has).toList()) {
            recorder.attempt(
                pattern.name() + ", " + part.words,
                () ->
                    measureOnEachBuild(pattern, part)
                        .forEach((build, result) -> report.add(result, variant.on(build))));
          }
        }
      }
    } finally {
      report.summarize();
    }
  }

  static long memoryLimit() {
    return Throwaway.memoryBytes() * 3 / 4;
  }

  /** At full scale a pattern's probes exceed the default limit on a workload's memory. */
  void restartWith(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("jtid.workload_memory_limit", (memoryLimit() >> 20) + "MB");
    server.restartWith(all);
  }

  /** A restart loses the workload, so several builds prepare it again for each single run. */
  private Map<String, PatternResult> measureOnEachBuild(TidSource pattern, Part part) {
    int rounds = plan.builds().several() ? plan.runs() : 1;
    Map<String, PatternResult> results = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      server.onEachBuild(
          round,
          build ->
              results.merge(
                  build, measure(pattern, part, plan.runs() / rounds), PatternResult::followedBy));
    }
    return results;
  }

  private PatternResult measure(TidSource pattern, Part part, int runs) {
    try (Session session = server.connect()) {
      List<String> stores = Stores.of(session).afterBuiltin(plan.storesOr("all"));
      return new PatternRun(session, pattern, part, stores).measure(plan.scale(), runs);
    }
  }
}
