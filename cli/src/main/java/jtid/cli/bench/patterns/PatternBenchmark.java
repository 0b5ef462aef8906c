package jtid.cli.bench.patterns;

import java.util.HashMap;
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
                () -> report.add(measure(pattern, part), variant));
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
  private void restartWith(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.putIfAbsent("jtid.workload_memory_limit", (memoryLimit() >> 20) + "MB");
    server.restartWith(all);
  }

  private PatternResult measure(TidSource pattern, Part part) {
    try (Session session = server.connect()) {
      List<String> stores = Stores.of(session).afterBuiltin(plan.storesOr("all"));
      return new PatternRun(session, pattern, part, stores).measure(plan.scale(), plan.runs());
    }
  }
}
