package jtid.cli.bench.run;

import jtid.cli.console.Failure;
import jtid.cli.console.Interruption;
import jtid.cli.console.Progress;
import jtid.cli.report.Output;
import jtid.cli.report.Report;
import jtid.cli.report.Section;

/** Collects the benchmarks' results and errors in a report, and prints each as it arrives. */
public record Recorder(Report report, Output output, BuildComparison builds) {
  /** Runs one measurement. If it fails, the error is recorded and the others still run. */
  public void attempt(String what, Runnable measurement) {
    try {
      measurement.run();
    } catch (Failure e) {
      if (Interruption.requested()) {
        report.problem(what + ": interrupted");
        throw e;
      }
      report.problem(what + ": " + e.getMessage());
      Progress.say("jtid: " + what + ": " + e.getMessage());
    }
  }

  public void show(Section section) {
    output.detail(report, section);
    output.preview(section);
  }

  public void summary(Section section) {
    report.summary(section);
  }

  /** Starts a row of the CSV or JSON output. */
  public Report.Fields record(String workload, Part part, Variant variant) {
    return report
        .record()
        .with("workload", workload)
        .with("part", part.key())
        .with("variant", variant.label());
  }
}
