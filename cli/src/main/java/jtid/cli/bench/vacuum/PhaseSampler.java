package jtid.cli.bench.vacuum;

import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/**
 * Watches a vacuum through {@code pg_stat_progress_vacuum}, since the stock code reports neither
 * the time of its phases nor its memory. It watches every contestant of a round, so that all bear
 * its cost.
 */
final class PhaseSampler {
  private static final long SHORTEST_PAUSE_NANOS = 5_000_000;

  /** The pause grows with the vacuum's age, to keep the error near this share of the whole. */
  private static final double RESOLUTION = 0.02;

  private final int pid;
  private final Map<Phase, Double> milliseconds = new EnumMap<>(Phase.class);
  private Optional<Phase> lastPhase = Optional.empty();
  private long lastSample = System.nanoTime();
  private final long started = System.nanoTime();
  private long peakBytes;

  PhaseSampler(int pid) {
    this.pid = pid;
  }

  Duration sample(Session session) {
    List<Row> progress =
        session.rows(
            "SELECT phase, dead_tuple_bytes FROM pg_stat_progress_vacuum WHERE pid = ?", pid);
    long now = System.nanoTime();
    Optional<Phase> phase =
        progress.stream().findFirst().map(row -> Phase.shownAs(row.text("phase")));
    progress.forEach(row -> peakBytes = Math.max(peakBytes, row.integer("dead_tuple_bytes")));
    // Each end of an interval gets half of it.
    double half = (now - lastSample) / 2e6;
    Stream.of(lastPhase, phase)
        .flatMap(Optional::stream)
        .forEach(seen -> milliseconds.merge(seen, half, Double::sum));
    lastPhase = phase;
    lastSample = now;
    return Duration.ofNanos(Math.max(SHORTEST_PAUSE_NANOS, (long) ((now - started) * RESOLUTION)));
  }

  /**
   * The time of each phase, scaled to the vacuum's known total; NaN if no sample met the vacuum.
   */
  double milliseconds(Phase phase, double totalMs) {
    double seen = milliseconds.values().stream().mapToDouble(Double::doubleValue).sum();
    return milliseconds.getOrDefault(phase, 0.0) / seen * totalMs;
  }

  double peakBytes() {
    return peakBytes == 0 ? Double.NaN : peakBytes;
  }
}
