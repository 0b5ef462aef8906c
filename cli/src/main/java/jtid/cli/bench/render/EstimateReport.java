package jtid.cli.bench.render;

import jtid.cli.bench.run.Part;
import jtid.cli.bench.run.Recorder;
import jtid.cli.bench.vacuum.Contestant;
import jtid.cli.bench.vacuum.VacuumResult;
import jtid.cli.compare.Estimate;
import jtid.cli.measure.Speedup;
import jtid.cli.report.Report;
import jtid.cli.report.Section;
import jtid.cli.report.Units;

/** Sets what {@code jtid compare} estimates beside what the vacuums then took. */
public final class EstimateReport {
  private static final double TOLERANCE = 0.25;

  private final Recorder recorder;
  private final Section section =
      new Section(
          "The estimate of jtid compare, and the real speedup of JTID auto",
          "Table",
          "Stock: estimated",
          "measured",
          "Speedup: estimated",
          "measured",
          "Error",
          "Chooses",
          "Ran",
          "Verdict");
  private int tables;
  private int misses;
  private int brokenPromises;

  public EstimateReport(Recorder recorder) {
    this.recorder = recorder;
  }

  public void add(Estimate estimate, VacuumResult result) {
    String name = result.workload().name();
    Speedup measured = result.speedup(Contestant.AUTO);
    double stockMs = result.times(Contestant.STOCK).median();
    double error = estimate.speedup().ratio() / measured.ratio() - 1;
    tables++;
    misses += Math.abs(error) <= TOLERANCE ? 0 : 1;
    brokenPromises += estimate.promisesGain() && measured.ratio() < 1 ? 1 : 0;
    section.row(
        result.variant().titled(name),
        Units.time(estimate.stockMs()),
        Units.time(stockMs),
        estimate.speedupCell(),
        measured.cell(),
        Units.percent(Math.abs(error)) + (error < 0 ? " low" : " high"),
        estimate.choices(),
        result.ran(Contestant.AUTO),
        estimate.verdict());
    Report.Fields record = recorder.record(name, Part.ESTIMATE, result.variant());
    estimate.addTo(record.with("store", Contestant.AUTO.name()));
    measured.addTo(record.with("verdict", estimate.verdict()), "total_speedup");
  }

  public void summarize() {
    if (tables > 0) {
      section.note(
          "Within %s of the measured speedup: %d of %d. Gains promised where there was a loss: %d."
              .formatted(Units.percent(TOLERANCE), tables - misses, tables, brokenPromises));
      recorder.summary(section);
    }
  }
}
