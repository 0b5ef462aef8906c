package jtid.cli.bench.patterns;

import jtid.cli.bench.run.Part;
import jtid.cli.connect.Row;
import jtid.cli.connect.Session;

/** Dead TIDs, and the index TIDs to look up in them, which a connection can prepare. */
public interface TidSource {
  String name();

  /** Makes it the connection's workload, and returns {@code dead_tids} and {@code index_tids}. */
  Row prepare(Session session, double scale, boolean shuffled);

  /** Large enough to get the lookups compiled, and small enough to compare all their results. */
  default Row prepareSample(Session session, double scale, boolean shuffled) {
    return prepare(session, Math.min(scale, 0.005), shuffled);
  }

  /** A real index's probes can't be shuffled, and may hold a dead TID twice or not at all. */
  default boolean isRecorded() {
    return false;
  }

  default boolean has(Part part) {
    return part.isLookup() && !(isRecorded() && part == Part.SHUFFLED);
  }

  default int batchSize() {
    return 256;
  }
}
