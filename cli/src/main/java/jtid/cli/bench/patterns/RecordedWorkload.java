package jtid.cli.bench.patterns;

import java.nio.file.Path;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;
import jtid.cli.console.Failure;
import jtid.cli.console.Progress;
import jtid.cli.export.WorkloadFile;
import jtid.cli.report.Units;

/** A real index's workload, from a file. It is replayed in its own order, a page at a time. */
public record RecordedWorkload(WorkloadFile file) implements TidSource {
  private static final long SAMPLE_PROBES = 1_000_000;

  /** More than any page holds. */
  private static final int LARGEST_BATCH = 65_536;

  public static RecordedWorkload open(Path path) {
    WorkloadFile file = WorkloadFile.open(path, PatternBenchmark.memoryLimit());
    if (file.header().deadTids() == 0 || file.header().probes() == 0) {
      throw new Failure(path + " has no dead TID or no probe, so there is nothing to measure");
    }
    return new RecordedWorkload(file);
  }

  @Override
  public String name() {
    return String.valueOf(file.path().getFileName());
  }

  @Override
  public Row prepare(Session session, double scale, boolean shuffled) {
    return load(session, file.header().probes());
  }

  @Override
  public Row prepareSample(Session session, double scale, boolean shuffled) {
    return load(session, SAMPLE_PROBES);
  }

  @Override
  public boolean isRecorded() {
    return true;
  }

  @Override
  public int batchSize() {
    return LARGEST_BATCH;
  }

  private Row load(Session session, long probes) {
    long room = file.mostProbes(probes);
    Row counts = session.row("SELECT * FROM jtid.prepare_chunks(?)", room);
    file.read(
        probes,
        chunk -> {
          counts
              .columns()
              .putAll(session.row("SELECT * FROM jtid.append_chunk(?)", chunk).columns());
          Progress.status(
              name() + ": loading, " + Units.percent(counts.number("index_tids") / (double) room));
        });
    return counts;
  }
}
